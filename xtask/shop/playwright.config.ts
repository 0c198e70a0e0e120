import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'tests',
  timeout: 20_000,
  reporter: 'line',
  use: { launchOptions: { executablePath: process.env.SHOP_BROWSER } },
});
