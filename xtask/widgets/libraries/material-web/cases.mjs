export default {
  text: { calls: [['type', 'Full name', 'Zoë Yamada']], want: { name: 'Zoë Yamada' } },
  lines: { calls: [['type', 'Notes', 'One\nTwo']], want: { notes: 'One\nTwo' } },
  date: { calls: [['type', 'Delivery date', '2027-03-04']], want: { date: '2027-03-04' } },
  select: { calls: [['select', 'Size', 'Large']], want: { size: 'l' } },
  slider: { calls: [['select', 'Volume', '65']], want: { volume: 65 } },
  range: { calls: [['select', 'Price', '30, 60']], want: { price: [30, 60] } },
  chips: { calls: [['check', 'Red'], ['check', 'Blue']], want: { colours: ['Red', 'Blue'] } },
  switch: { calls: [['check', 'Alerts']], want: { alerts: true } },
  checkbox: { calls: [['check', 'Accept the terms']], want: { terms: true } },
  radio: { calls: [['check', 'Courier']], want: { courier: true } },
  tab: { calls: [['click', 'Billing']], want: { tab: 1 } },
  menu: { calls: [['click', 'Actions'], ['click', 'Export']], want: { command: 'export' } },
};
