import '@material/web/all.js';
import html from './page.html';

document.getElementById('app').innerHTML = html;
const field = (name) => document.getElementById(name);
let command = null;
field('actions').onclick = () => (field('menu').open = !field('menu').open);
field('menu').addEventListener('close-menu', ({ detail }) => (command = detail.initiator.id));
window.appState = () => ({
  ...Object.fromEntries(['name', 'notes', 'date', 'size', 'volume'].map((name) => [name, field(name).value])),
  price: [field('price').valueStart, field('price').valueEnd],
  colours: [...field('colours').children].filter((chip) => chip.selected).map((chip) => chip.label),
  alerts: field('alerts').selected,
  terms: field('terms').checked,
  courier: field('courier').checked,
  tab: field('tabs').activeTabIndex,
  command,
});
