import 'rsuite/dist/rsuite.min.css';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Cascader, Checkbox, CheckPicker, DatePicker, DateRangePicker, Dropdown, Form, NumberInput, Radio, RadioGroup, Rate, SelectPicker, Slider, Table, TagInput, TagPicker, Toggle, TreePicker } from 'rsuite';

const options = (names) => names.map((name) => ({ value: name.toLowerCase(), label: name }));
const branch = (name, leaves) => ({ ...options([name])[0], children: options(leaves) });
const PLACES = [branch('Japan', ['Kobe', 'Osaka']), branch('Norway', ['Bergen', 'Oslo'])];
const TEAMS = [branch('Engineering', ['Backend', 'Frontend']), branch('Sales', ['Retail', 'Wholesale'])];
const BERTHS = options(Array.from({ length: 200 }, (_, i) => `Berth ${i + 1}`));
const ROWS = Array.from({ length: 200 }, (_, i) => ({ Part: `Shackle ${i + 1}`, Stock: 100 + ((i * 37) % 211) }));
const START = {
  quantity: 1, country: 'peru', berth: 'berth 1', colours: [], sails: ['jib'], tags: [], place: null, team: null, date: new Date(2027, 0, 15), stay: null,
  volume: 20, rating: 1, alerts: false, terms: false, shipping: 'post', command: null,
};
const day = (date) => date?.toLocaleDateString('sv') ?? null;

function Field({ name, label, children }) {
  return <Form.Group controlId={name}><Form.Label>{label}</Form.Label>{children}</Form.Group>;
}

function App() {
  const [state, setState] = useState(START);
  const set = (name) => (value) => setState((old) => ({ ...old, [name]: value }));
  const bind = (name) => ({ name, value: state[name], onChange: set(name) });
  window.appState = () => ({ ...state, quantity: Number(state.quantity), date: day(state.date), stay: state.stay?.map(day) ?? null, rows: ROWS });
  return (
    <Form style={{ width: 900, display: 'grid', gridTemplateColumns: '1fr 1fr', gap: 8 }}>
      <Field name="quantity" label="Quantity"><Form.Control accepter={NumberInput} min={1} max={100} {...bind('quantity')} /></Field>
      <Field name="country" label="Country"><Form.Control accepter={SelectPicker} data={options(['Chile', 'Nigeria', 'Niger', 'Peru'])} {...bind('country')} /></Field>
      <Field name="berth" label="Mooring"><Form.Control accepter={SelectPicker} virtualized searchable={false} data={BERTHS} {...bind('berth')} /></Field>
      <Field name="colours" label="Colours"><Form.Control accepter={CheckPicker} data={options(['Red', 'Green', 'Blue'])} {...bind('colours')} /></Field>
      <Field name="sails" label="Sails"><Form.Control accepter={TagPicker} style={{ width: 300 }} data={options(['Jib', 'Main', 'Genoa'])} {...bind('sails')} /></Field>
      <Field name="tags" label="Tags"><Form.Control accepter={TagInput} style={{ width: 300 }} {...bind('tags')} /></Field>
      <Field name="place" label="Place"><Form.Control accepter={Cascader} data={PLACES} {...bind('place')} /></Field>
      <Field name="team" label="Team"><Form.Control accepter={TreePicker} data={TEAMS} {...bind('team')} /></Field>
      <Field name="date" label="Delivery date"><Form.Control accepter={DatePicker} format="dd.MM.yyyy" {...bind('date')} /></Field>
      <Field name="stay" label="Stay"><Form.Control accepter={DateRangePicker} {...bind('stay')} /></Field>
      <Field name="volume" label="Volume"><Form.Control accepter={Slider} style={{ width: 200 }} {...bind('volume')} /></Field>
      <Field name="rating" label="Quality"><Form.Control accepter={Rate} {...bind('rating')} /></Field>
      <Toggle checked={state.alerts} onChange={set('alerts')}>Alerts</Toggle>
      <Checkbox checked={state.terms} onChange={(_, checked) => set('terms')(checked)}>Accept the terms</Checkbox>
      <Field name="shipping" label="Shipping"><RadioGroup inline {...bind('shipping')}><Radio value="post">Post</Radio><Radio value="courier">Courier</Radio></RadioGroup></Field>
      <Dropdown title="Actions" onSelect={set('command')}>
        <Dropdown.Item eventKey="rename">Rename</Dropdown.Item>
        <Dropdown.Menu title="Export"><Dropdown.Item eventKey="csv">As CSV</Dropdown.Item><Dropdown.Item eventKey="pdf">As PDF</Dropdown.Item></Dropdown.Menu>
      </Dropdown>
      <Table virtualized height={300} data={ROWS}>
        {['Part', 'Stock'].map((name) => <Table.Column key={name} width={180}><Table.HeaderCell>{name}</Table.HeaderCell><Table.Cell dataKey={name} /></Table.Column>)}
      </Table>
    </Form>
  );
}

createRoot(document.getElementById('app')).render(<App />);
