import '@xterm/xterm/css/xterm.css';
import '@yaireo/tagify/dist/tagify.css';
import 'air-datepicker/air-datepicker.css';
import 'choices.js/public/assets/styles/choices.css';
import 'nouislider/dist/nouislider.css';
import 'tabulator-tables/dist/css/tabulator.css';
import 'tom-select/dist/css/tom-select.css';
import 'trix/dist/trix.css';
import 'trix';
import { Terminal } from '@xterm/xterm';
import Tagify from '@yaireo/tagify';
import ace from 'ace-builds';
import AirDatepicker from 'air-datepicker';
import english from 'air-datepicker/locale/en';
import Choices from 'choices.js';
import noUiSlider from 'nouislider';
import { TabulatorFull } from 'tabulator-tables';
import TomSelect from 'tom-select';
import html from './page.html';

const ROWS = Array.from({ length: 200 }, (_, i) => ({ Part: `Shackle ${i + 1}`, Stock: 100 + ((i * 37) % 211) }));
document.getElementById('app').innerHTML = html;
const field = (name) => document.getElementById(name);
const chosen = (name) => [...field(name).selectedOptions].map(({ value }) => value);
const locale = english.default ?? english;

new TomSelect('#country');
new TomSelect('#colours');
new Choices('#origin');
new Choices('#sails', { removeItemButton: true });
const tags = new Tagify(field('tags'));
const date = new AirDatepicker('#date', { locale, startDate: new Date(2027, 0, 15) });
const price = noUiSlider.create(field('price'), { start: [10, 50], step: 1, range: { min: 0, max: 100 } });
const script = ace.edit('script', { value: 'old = 1' });
const terminal = new Terminal({ rows: 3, cols: 40 });
let keys = '';
terminal.open(field('terminal'));
terminal.onData((data) => terminal.write(data, () => (keys += data)));
new TabulatorFull('#parts', { data: ROWS, autoColumns: true, height: 300 });

window.appState = () => ({
  ...Object.fromEntries(['country', 'colours', 'origin', 'sails'].map((name) => [name, chosen(name)])),
  tags: tags.value.map(({ value }) => value),
  date: date.selectedDates[0]?.toLocaleDateString('sv') ?? null,
  price: price.get(true),
  script: script.getValue(),
  story: field('story').editor.getDocument().toString().trim(),
  keys,
  rows: ROWS,
});
