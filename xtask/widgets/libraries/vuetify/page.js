import 'vuetify/dist/vuetify.min.css';
import { createApp, reactive } from 'vue/dist/vue.esm-bundler.js';
import { createVuetify } from 'vuetify/dist/vuetify-labs.esm.js';
import { aliases, mdi } from 'vuetify/iconsets/mdi-svg';
import template from './page.html';

const ROWS = Array.from({ length: 200 }, (_, i) => ({ Part: `Shackle ${i + 1}`, Stock: 100 + ((i * 37) % 211) }));
const BERTHS = Array.from({ length: 200 }, (_, i) => `Berth ${i + 1}`);
const state = reactive({
  name: 'Guest', quantity: 1, size: 'Small', berth: 'Berth 1', country: 'Peru', colours: [], sails: ['Jib'], tags: [], date: new Date(2027, 0, 15), code: '',
  volume: 20, price: [10, 50], rating: 1, alerts: false, terms: false, shipping: 'post', files: [], command: null,
});
window.appState = () => ({ ...state, date: state.date?.toLocaleDateString('sv') ?? null, files: [state.files].flat().map(({ name }) => name), rows: ROWS });
createApp({ template, setup: () => ({ state, ROWS, BERTHS }) }).use(createVuetify({ icons: { defaultSet: 'mdi', aliases, sets: { mdi } } })).mount('#app');
