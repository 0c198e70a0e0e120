import { randomInt, randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

const PRODUCTS = [
  { id: 'rope', name: 'Mooring rope', cents: 2450 },
  { id: 'tar', name: 'Pine tar', cents: 899 },
  { id: 'lamp', name: 'Anchor lamp', cents: 6100 },
  { id: 'shackle', name: 'Steel shackle', cents: 475 },
];

/** The shop's server. Each order gets a new number, reference and time. */
const api: Plugin = {
  name: 'api',
  configureServer({ middlewares }) {
    middlewares.use('/api/products', (_, response) => response.end(JSON.stringify(PRODUCTS)));
    middlewares.use('/api/orders', async (request, response) => {
      const order = (await json(request)) as object;
      const placed = { ...order, number: randomInt(1000, 99999), reference: randomUUID(), at: Date.now() };
      response.end(JSON.stringify(placed));
    });
  },
};

export default defineConfig({ plugins: [react(), api], server: { host: '127.0.0.1', strictPort: true } });
