const CODE = 'def total(items):\n    if not items:\n        return "none"\n\n    return len(items)';

export default {
  'tom-select': { calls: [['select', 'Country', 'Niger']], want: { country: ['Niger'] } },
  'tom-select-multi': { calls: [['select', 'Colours', 'Red, Blue']], want: { colours: ['Red', 'Blue'] } },
  choices: { calls: [['select', 'Origin', 'Niger']], want: { origin: ['Niger'] } },
  'choices-multi': { calls: [['select', 'Sails', 'Jib, Genoa']], want: { sails: ['Jib', 'Genoa'] } },
  tagify: { calls: [['select', 'Tags', 'urgent, fragile']], want: { tags: ['urgent', 'fragile'] } },
  'air-datepicker': { calls: [['type', 'Delivery date', '2027-03-04']], want: { date: '2027-03-04' } },
  nouislider: { calls: [['select', 'Price', '30, 60']], want: { price: [30, 60] } },
  ace: { calls: [['type', 'Script', CODE]], want: { script: CODE } },
  trix: { calls: [['type', 'Story', 'Dear Zoë,\nRegards']], want: { story: 'Dear Zoë,\nRegards' } },
  xterm: { calls: [['type', '#terminal', 'rm a', { submit: true }]], want: { keys: 'rm a\r' } },
  tabulator: { calls: [['table']], reads: 'rows' },
};
