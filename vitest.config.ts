import { defineConfig } from 'vitest/config';

/** These start other programs or wait for real timers. `npm run test:slow` runs them. */
export const SLOW = ['test/cli/**/*.test.ts', 'test/soak/*.test.ts'];

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: [...SLOW, 'test/browser/**', 'test/package/**', 'test/clients/real-clients.test.ts'],
    globalSetup: 'test/support/build.ts',
    setupFiles: 'test/support/seed-properties.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
    maxWorkers: 3,
    // Each file starts servers of its own. Loading the modules anew for each would add a quarter to the time.
    isolate: false,
    env: {
      WRANGLER_SEND_METRICS: 'false',
      WRANGLER_SEND_ERROR_REPORTS: 'false',
      WRANGLER_HIDE_BANNER: 'true',
      CLOUDFLARE_CF_FETCH_ENABLED: 'false',
    },
  },
});
