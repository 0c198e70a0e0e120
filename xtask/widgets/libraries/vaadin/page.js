import '@vaadin/checkbox';
import '@vaadin/combo-box';
import '@vaadin/date-picker';
import '@vaadin/grid';
import '@vaadin/integer-field';
import '@vaadin/menu-bar';
import '@vaadin/multi-select-combo-box';
import '@vaadin/radio-group';
import '@vaadin/select';
import '@vaadin/text-field';
import '@vaadin/time-picker';
import '@vaadin/upload';
import html from './page.html';

const app = document.getElementById('app');
app.innerHTML = html;
const field = (name) => document.getElementById(name);
const rows = Array.from({ length: 200 }, (_, i) => ({ Part: `Shackle ${i + 1}`, Stock: 100 + ((i * 37) % 211) }));
let command = null;

field('size').items = ['Small', 'Medium', 'Large'].map((label) => ({ label, value: label.toLowerCase() }));
field('country').items = ['Chile', 'Nigeria', 'Niger', 'Peru'];
field('berth').items = Array.from({ length: 200 }, (_, i) => `Berth ${i + 1}`);
field('colours').items = ['Red', 'Green', 'Blue'];
field('menu').items = [{ text: 'Actions', children: [{ text: 'Rename' }, { text: 'Export', children: [{ text: 'As CSV' }, { text: 'As PDF' }] }] }];
field('menu').addEventListener('item-selected', ({ detail }) => (command = detail.value.text));
field('parts').items = rows;

window.appState = () => ({
  ...Object.fromEntries(['name', 'quantity', 'size', 'country', 'berth', 'date', 'time', 'shipping'].map((name) => [name, field(name).value])),
  colours: field('colours').selectedItems,
  terms: field('terms').checked,
  files: field('files').files.map(({ name }) => name),
  command,
  rows,
});
