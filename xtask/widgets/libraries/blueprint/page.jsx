import '@blueprintjs/core/lib/css/blueprint.css';
import '@blueprintjs/datetime/lib/css/blueprint-datetime.css';
import '@blueprintjs/select/lib/css/blueprint-select.css';
import { Button, Checkbox, FileInput, FormGroup, MenuItem, NumericInput, RadioGroup, RangeSlider, SegmentedControl, Slider, Switch, TagInput } from '@blueprintjs/core';
import { DateInput, DateRangeInput, TimePicker } from '@blueprintjs/datetime';
import { MultiSelect, Select, Suggest } from '@blueprintjs/select';
import { enUS } from 'date-fns/locale';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

const COUNTRIES = ['Chile', 'Nigeria', 'Niger', 'Peru'];
const START = {
  quantity: 1, country: 'Peru', origin: null, colours: [], tags: [], date: '2027-01-15', stay: [null, null], time: new Date(2027, 0, 1, 9, 0), volume: 20, price: [10, 50],
  alerts: false, terms: false, shipping: 'post', fuel: 'diesel', files: [],
};
const list = (items, chosen) => ({
  items,
  itemPredicate: (query, item) => item.toLowerCase().includes(query.toLowerCase()),
  itemRenderer: (item, { handleClick, modifiers }) => (
    <MenuItem key={item} text={item} roleStructure="listoption" active={modifiers.active} selected={chosen.includes(item)} onClick={handleClick} />
  ),
});

function App() {
  const [state, setState] = useState(START);
  const set = (name) => (value) => setState((old) => ({ ...old, [name]: value }));
  const bind = (name) => ({ value: state[name], onChange: set(name) });
  const toggle = (item) => set('colours')(state.colours.includes(item) ? state.colours.filter((each) => each !== item) : [...state.colours, item]);
  window.appState = () => ({ ...state, stay: state.stay.map((date) => date?.toLocaleDateString('sv') ?? null), time: state.time.toTimeString().slice(0, 5) });
  return (
    <main style={{ display: 'grid', gridTemplateColumns: '1fr 1fr', gap: '0 30px', width: 900, padding: 20 }}>
      <FormGroup label="Quantity" labelFor="quantity"><NumericInput id="quantity" min={1} max={100} clampValueOnBlur defaultValue={1} onValueChange={set('quantity')} /></FormGroup>
      <FormGroup label="Country"><Select {...list(COUNTRIES, [state.country])} onItemSelect={set('country')}><Button text={state.country} /></Select></FormGroup>
      <FormGroup label="Origin"><Suggest {...list(COUNTRIES, [state.origin])} selectedItem={state.origin} inputValueRenderer={String} onItemSelect={set('origin')} /></FormGroup>
      <FormGroup label="Colours"><MultiSelect {...list(['Red', 'Green', 'Blue'], state.colours)} selectedItems={state.colours} tagRenderer={String} onItemSelect={toggle} onRemove={toggle} /></FormGroup>
      <FormGroup label="Tags"><TagInput values={state.tags} onChange={set('tags')} /></FormGroup>
      <FormGroup label="Delivery date"><DateInput locale={enUS} dateFnsFormat="dd/MM/yyyy" maxDate={new Date(2030, 0)} {...bind('date')} /></FormGroup>
      <FormGroup label="Stay"><DateRangeInput locale={enUS} dateFnsFormat="yyyy-MM-dd" maxDate={new Date(2030, 0)} {...bind('stay')} /></FormGroup>
      <FormGroup label="Pickup time"><TimePicker {...bind('time')} /></FormGroup>
      <FormGroup label="Volume"><Slider max={100} labelStepSize={50} {...bind('volume')} /></FormGroup>
      <FormGroup label="Price"><RangeSlider max={100} labelStepSize={50} {...bind('price')} /></FormGroup>
      <Switch label="Alerts" checked={state.alerts} onChange={({ target }) => set('alerts')(target.checked)} />
      <Checkbox label="Accept the terms" checked={state.terms} onChange={({ target }) => set('terms')(target.checked)} />
      <RadioGroup label="Shipping" selectedValue={state.shipping} options={[{ label: 'Post', value: 'post' }, { label: 'Courier', value: 'courier' }]} onChange={({ target }) => set('shipping')(target.value)} />
      <FormGroup label="Fuel"><SegmentedControl options={[{ label: 'Diesel', value: 'diesel' }, { label: 'Sail', value: 'sail' }]} value={state.fuel} onValueChange={(value) => set('fuel')(value)} /></FormGroup>
      <FileInput text="Choose a file" onInputChange={({ target }) => set('files')([...target.files].map(({ name }) => name))} />
    </main>
  );
}

createRoot(document.getElementById('app')).render(<App />);
