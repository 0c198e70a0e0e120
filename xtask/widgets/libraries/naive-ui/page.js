import naive from 'naive-ui';
import { createApp, reactive } from 'vue/dist/vue.esm-bundler.js';
import template from './page.html';

const ROWS = Array.from({ length: 200 }, (_, i) => ({ Part: `Shackle ${i + 1}`, Stock: 100 + ((i * 37) % 211) }));
const BERTHS = Array.from({ length: 200 }, (_, i) => `Berth ${i + 1}`);
const options = (names) => names.map((name) => ({ value: name, key: name, label: name }));
const branch = (name, leaves) => ({ ...options([name])[0], children: options(leaves) });
const state = reactive({
  quantity: 1, berth: 'Berth 1', country: 'Peru', colours: [], tags: [], place: null, team: null, date: '2027-01-15', stay: null, time: null,
  volume: 20, rating: 1, alerts: false, terms: false, shipping: 'post', files: [], command: null,
});
window.appState = () => ({ ...state, files: state.files.map(({ name }) => name), rows: ROWS });
createApp({ template, setup: () => ({ state, ROWS, BERTHS, options, branch }) }).use(naive).mount('#app');
