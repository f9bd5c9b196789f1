// Takes the README's picture of the console: npx tsx test/browser/screenshot.ts
import { join } from 'node:path';
import { root } from '../../scripts/build/sources.js';
import build from '../support/build.ts';
import { ADMIN_KEY, startForeword } from '../support/foreword.ts';
import { startMockModel } from '../support/mock-model.ts';
import { launchChromium, openPage } from './chromium.ts';
import { fillStore } from './sample-store.ts';

await build();
const [model, browser] = await Promise.all([startMockModel(), launchChromium()]);
const foreword = await startForeword(model.settings);
try {
  await fillStore(foreword, model);
  const { page } = await openPage(browser, { viewport: { width: 1360, height: 820 } });
  await page.addInitScript((key) => sessionStorage.setItem('foreword.key', key), ADMIN_KEY);
  await page.goto(`${foreword.url}/#/layers/edit/project/support`);
  await page.locator('.prefix > *').last().scrollIntoViewIfNeeded();
  await page.waitForLoadState('networkidle');
  await page.screenshot({ path: join(root, 'docs/console.png') });
} finally {
  await Promise.all([browser.close(), foreword.stop(), model.stop()]);
}
