import 'primereact/resources/themes/saga-blue/theme.css';
import { AutoComplete } from 'primereact/autocomplete';
import { Calendar } from 'primereact/calendar';
import { CascadeSelect } from 'primereact/cascadeselect';
import { Checkbox } from 'primereact/checkbox';
import { Chips } from 'primereact/chips';
import { Column } from 'primereact/column';
import { DataTable } from 'primereact/datatable';
import { Dropdown } from 'primereact/dropdown';
import { InputMask } from 'primereact/inputmask';
import { InputNumber } from 'primereact/inputnumber';
import { InputOtp } from 'primereact/inputotp';
import { InputSwitch } from 'primereact/inputswitch';
import { ListBox } from 'primereact/listbox';
import { MultiSelect } from 'primereact/multiselect';
import { Rating } from 'primereact/rating';
import { SelectButton } from 'primereact/selectbutton';
import { Slider } from 'primereact/slider';
import { TreeSelect } from 'primereact/treeselect';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

const ROWS = Array.from({ length: 200 }, (_, i) => ({ Part: `Shackle ${i + 1}`, Stock: 100 + ((i * 37) % 211) }));
const BERTHS = Array.from({ length: 200 }, (_, i) => `Berth ${i + 1}`);
const branch = (name, leaves) => ({ key: name, label: name, children: leaves.map((leaf) => ({ key: leaf, label: leaf })) });
const CITIES = ['Lagos', 'Lima', 'Limassol'];
const START = {
  quantity: 1, phone: '', code: '', country: 'Peru', berth: 'Berth 1', city: '', colours: [], tags: [], place: null, team: null, deck: 'Upper', fuel: 'Diesel',
  date: new Date(2027, 0, 15), stay: null, volume: 20, rating: 1, alerts: false, terms: false,
};
const day = (date) => date?.toLocaleDateString('sv') ?? null;

function App() {
  const [state, setState] = useState(START);
  const [cities, setCities] = useState([]);
  const set = (name) => (event) => setState((old) => ({ ...old, [name]: event.checked ?? event.value }));
  const bind = (name) => ({ inputId: name, value: state[name], onChange: set(name) });
  const field = (name, label, widget) => <div><label id={`${name}-label`} htmlFor={name} style={{ display: 'block' }}>{label}</label>{widget}</div>;
  window.appState = () => ({ ...state, place: state.place?.key ?? null, date: day(state.date), stay: state.stay?.map(day) ?? null, rows: ROWS });
  return (
    <main style={{ display: 'grid', gridTemplateColumns: '1fr 1fr 1fr', gap: 12, width: 1000 }}>
      {field('quantity', 'Quantity', <InputNumber inputId="quantity" min={1} max={100} value={state.quantity} onValueChange={set('quantity')} />)}
      {field('phone', 'Phone', <InputMask id="phone" mask="(999) 999-9999" value={state.phone} onChange={set('phone')} />)}
      {field('code', 'Code', <InputOtp length={6} value={state.code} onChange={set('code')} />)}
      {field('country', 'Country', <Dropdown filter options={['Chile', 'Nigeria', 'Niger', 'Peru']} {...bind('country')} />)}
      {field('berth', 'Mooring', <Dropdown virtualScrollerOptions={{ itemSize: 38 }} options={BERTHS} {...bind('berth')} />)}
      {field('city', 'City', <AutoComplete suggestions={cities} completeMethod={({ query }) => setCities(CITIES.filter((name) => name.startsWith(query)))} {...bind('city')} />)}
      {field('colours', 'Colours', <MultiSelect placeholder="Choose" options={['Red', 'Green', 'Blue']} {...bind('colours')} />)}
      {field('tags', 'Tags', <Chips {...bind('tags')} />)}
      {field('place', 'Place', <CascadeSelect placeholder="Choose" optionLabel="label" optionGroupLabel="label" optionGroupChildren={['children']} options={[branch('Japan', ['Kobe']), branch('Norway', ['Bergen', 'Oslo'])]} {...bind('place')} />)}
      {field('team', 'Team', <TreeSelect placeholder="Choose" options={[branch('Engineering', ['Backend', 'Frontend']), branch('Sales', ['Retail'])]} {...bind('team')} />)}
      {field('deck', 'Deck', <ListBox aria-labelledby="deck-label" options={['Upper', 'Lower']} value={state.deck} onChange={set('deck')} />)}
      {field('fuel', 'Fuel', <SelectButton aria-labelledby="fuel-label" options={['Diesel', 'Sail']} value={state.fuel} onChange={set('fuel')} />)}
      {field('date', 'Delivery date', <Calendar {...bind('date')} />)}
      {field('stay', 'Stay', <Calendar selectionMode="range" readOnlyInput {...bind('stay')} />)}
      {field('volume', 'Volume', <Slider ariaLabelledBy="volume-label" value={state.volume} onChange={set('volume')} />)}
      {field('rating', 'Quality', <Rating cancel={false} value={state.rating} onChange={set('rating')} />)}
      {field('alerts', 'Alerts', <InputSwitch inputId="alerts" checked={state.alerts} onChange={set('alerts')} />)}
      {field('terms', 'Accept the terms', <Checkbox inputId="terms" checked={state.terms} onChange={set('terms')} />)}
      <DataTable value={ROWS} scrollable scrollHeight="300px" virtualScrollerOptions={{ itemSize: 46 }}>
        {['Part', 'Stock'].map((name) => <Column key={name} field={name} header={name} />)}
      </DataTable>
    </main>
  );
}

createRoot(document.getElementById('app')).render(<App />);
