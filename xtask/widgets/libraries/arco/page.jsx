import '@arco-design/web-react/dist/css/arco.min.css';
import {
  Button, Cascader, Checkbox, ConfigProvider, DatePicker, Dropdown, Form, InputNumber, InputTag, Menu, Radio, Rate, Select, Slider, Switch, Table, TimePicker, TreeSelect, Upload,
  VerificationCode,
} from '@arco-design/web-react';
import english from '@arco-design/web-react/es/locale/en-US';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

const options = (names) => names.map((name) => ({ value: name.toLowerCase(), label: name }));
const branch = (name, leaves) => ({ ...options([name])[0], children: options(leaves) });
const PLACES = [branch('Japan', ['Kobe', 'Osaka']), branch('Norway', ['Bergen', 'Oslo'])];
const TEAMS = [branch('Engineering', ['Backend', 'Frontend']), branch('Sales', ['Retail', 'Wholesale'])];
const BERTHS = options(Array.from({ length: 200 }, (_, i) => `Berth ${i + 1}`));
const ROWS = Array.from({ length: 200 }, (_, i) => ({ Part: `Shackle ${i + 1}`, Stock: 100 + ((i * 37) % 211) }));
const COLUMNS = ['Part', 'Stock'].map((title) => ({ title, dataIndex: title, width: 200 }));
const START = {
  quantity: 1, berth: 'berth 1', country: 'peru', colours: [], tags: [], place: [], team: '', date: '2027-01-15', stay: [], time: '', volume: 20, rating: 1, code: '',
  alerts: false, terms: false, shipping: 'post', files: [],
};

function App() {
  const [form] = Form.useForm();
  const [command, setCommand] = useState(null);
  window.appState = () => ({ ...form.getFields(), files: form.getFieldValue('files').map(({ name }) => name), command, rows: ROWS });
  const menu = (
    <Menu onClickMenuItem={setCommand}>
      <Menu.Item key="rename">Rename</Menu.Item>
      <Menu.SubMenu key="export" title="Export"><Menu.Item key="csv">As CSV</Menu.Item><Menu.Item key="pdf">As PDF</Menu.Item></Menu.SubMenu>
    </Menu>
  );
  return (
    <Form form={form} initialValues={START} style={{ width: 620 }}>
      <Form.Item field="quantity" label="Quantity"><InputNumber min={1} max={100} /></Form.Item>
      <Form.Item field="berth" label="Mooring"><Select options={BERTHS} /></Form.Item>
      <Form.Item field="country" label="Country"><Select showSearch options={options(['Chile', 'Nigeria', 'Niger', 'Peru'])} /></Form.Item>
      <Form.Item field="colours" label="Colours"><Select mode="multiple" options={options(['Red', 'Green', 'Blue'])} /></Form.Item>
      <Form.Item field="tags" label="Tags"><InputTag /></Form.Item>
      <Form.Item field="place" label="Place"><Cascader options={PLACES} /></Form.Item>
      <Form.Item field="team" label="Team"><TreeSelect treeData={TEAMS} fieldNames={{ key: 'value', title: 'label' }} /></Form.Item>
      <Form.Item field="date" label="Delivery date"><DatePicker /></Form.Item>
      <Form.Item field="stay" label="Stay"><DatePicker.RangePicker /></Form.Item>
      <Form.Item field="time" label="Pickup time"><TimePicker format="HH:mm" /></Form.Item>
      <Form.Item field="volume" label="Volume"><Slider /></Form.Item>
      <Form.Item field="rating" label="Quality"><Rate /></Form.Item>
      <Form.Item field="code" label="Code"><VerificationCode /></Form.Item>
      <Form.Item field="alerts" label="Alerts" triggerPropName="checked"><Switch /></Form.Item>
      <Form.Item field="terms" triggerPropName="checked"><Checkbox>Accept the terms</Checkbox></Form.Item>
      <Form.Item field="shipping" label="Shipping"><Radio.Group options={options(['Post', 'Courier'])} /></Form.Item>
      <Form.Item field="files" label="Attachment" triggerPropName="fileList"><Upload autoUpload={false}><Button>Choose a file</Button></Upload></Form.Item>
      <Dropdown trigger="click" droplist={menu}><Button>Actions</Button></Dropdown>
      <Table virtualized scroll={{ y: 300 }} pagination={false} rowKey="Part" columns={COLUMNS} data={ROWS} />
    </Form>
  );
}

createRoot(document.getElementById('app')).render(<ConfigProvider locale={english}><App /></ConfigProvider>);
