import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { startForeword } from '../support/foreword.ts';
import { startMockModel } from '../support/mock-model.ts';
import { accessibilityFaults, driveConsole, expectPresentable, expectText, LOOKS, openTab, press } from './console.ts';
import { fillStore } from './sample-store.ts';

const model = await startMockModel();
const fw = await startForeword(model.settings);
const visit = await driveConsole(fw);
afterAll(() => Promise.all([fw.stop(), model.stop()]));
await fillStore(fw, model);
const { owner } = await fw.ok('GET', '/v1/me');
const { turns } = await fw.ok('GET', '/v1/turns?project=support&feedback=negative');

/** Each page, and a text that it shows once it has its data. */
const PAGES = {
  '/layers': 'of type helpdesk',
  '/layers/edit/project/support': 'Code-owned',
  '/playground': 'With no model set',
  '/presentations': 'built in',
  '/history': 'What revision',
  '/evals': 'each shipped rule',
  '/evals/support': 'Fixed',
  '/releases': 'Revision',
  '/sessions': 'visitor-1',
  [`/sessions/${owner}/app-7`]: 'Largest tool schemas',
  '/turns': 'Request only',
  [`/turns/${turns[0].id}`]: 'It promised a date.',
  '/usage': 'Negative feedback',
  '/providers': 'Built in',
  '/bots': 'Webhook',
  '/mcp': 'No MCP servers yet',
  '/context-webhook': 'No context webhook yet',
  '/keys': 'web-app',
  '/releases/support': 'Follows the store',
  '/sign-in-rules': 'No rules yet',
  '/inbox': 'oldest first',
  '/people': 'Look up',
  '/people/support/someone': 'Nothing is remembered',
  '/event-webhook': 'No event webhook yet',
  '/audit': 'key.create',
};

test.each(Object.keys(LOOKS))('every page is accessible and fits the screen: %s', async (look) => {
  const page = await visit('/', LOOKS[look]);
  for (const [path, text] of Object.entries(PAGES)) {
    await page.goto(`${fw.url}/#${path}`);
    await expectText(page.locator('main'), text);
    await expectPresentable(page, look + path.replaceAll('/', '-'));
  }
});

test.each([
  ['an editor', undefined, 9],
  ['an editor of one project', ['support'], 8],
])('%s is offered only pages that work for it', async (_, projects, offered) => {
  const page = await visit('/', { key: await fw.newKey({ role: 'editor', projects }) });
  const refused = [];
  page.on('response', (response) => response.status() === 403 && refused.push(response.url()));
  const links = page.getByRole('navigation', { name: 'Pages' }).getByRole('link');
  await expect.poll(() => links.count()).toBe(offered);
  for (const link of await links.all()) {
    await link.click();
    await expectText(page.locator('main'), PAGES[(await link.getAttribute('href')).slice(1)]);
  }
  await page.goto(`${fw.url}/#/sessions/${owner}/visitor-1`);
  await openTab(page, 'Transcript');
  await expectText(page.getByRole('log'), 'Where is order 1042?');
  await page.getByRole('link', { name: 'Recorded turns' }).click();
  await expect.poll(() => page.getByLabel('List of turns').getByRole('link').count()).toBe(1);
  expect(refused).toEqual([]);
});

test('the files of the heaviest first load, the editor’s, are under 300 KB gzipped', async () => {
  const page = await visit('/layers/edit/project/support');
  await page.locator('.prefix').waitFor();
  const loaded = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
  const paths = ['/', ...loaded.map((url) => new URL(url).pathname).filter((path) => path.startsWith('/assets/'))];
  let bytes = 0;
  for (const path of new Set(paths)) bytes += gzipSync(await fw.ok('GET', path)).length;
  expect(paths.some((path) => path.includes('editor'))).toBe(true);
  expect(bytes).toBeLessThan(300_000);
});

test('a card of every shape is drawn, accessibly', async () => {
  const { shapes } = await fw.ok('GET', '/v1/cards/shapes');
  const { presentations } = await fw.ok('GET', '/v1/presentations');
  const page = await visit('/presentations');
  for (const { shape } of shapes) {
    const { title, example } = presentations.find((presentation) => presentation.shape === shape);
    await page.locator('.picks').getByText(title, { exact: true }).click();
    const card = page.locator(`.card[data-shape=${shape}]`);
    await expectText(card, example.title);
    expect(await card.locator(':scope > :not(header)').count(), shape).toBeGreaterThan(0);
    if (process.env.SCREENSHOTS) await card.screenshot({ path: `${process.env.SCREENSHOTS}/card-${shape}.png` });
    expect.soft(await accessibilityFaults(page), shape).toEqual([]);
  }
});

test('a page says so when storage is down, and recovers', async () => {
  const page = await visit('/layers');
  await page.locator('.layer-rows').waitFor();
  await fw.faults({ d1: 'down' });
  await page.getByRole('link', { name: 'Keys' }).click();
  await expectText(page.getByRole('alert'), 'could not be loaded');
  await fw.faults({});
  await press(page, 'Try again');
  await expectText(page.locator('main'), 'web-app');
});
