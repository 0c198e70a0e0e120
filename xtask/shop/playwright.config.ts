import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'tests',
  // Long enough that a busy machine does not pass for a fault.
  timeout: 120_000,
  reporter: 'line',
  use: { actionTimeout: 15_000, launchOptions: { executablePath: process.env.SHOP_BROWSER } },
});
