import { afterAll, expect, test } from 'vitest';
import { startForeword } from '../support/foreword.ts';
import { startMockAccess } from '../support/mock-access.ts';
import { startMockModel } from '../support/mock-model.ts';
import { driveConsole, expectPresentable, expectText, field, press, slowly, submitNote } from './console.ts';

const [model, access] = await Promise.all([startMockModel(), startMockAccess()]);
const fw = await startForeword({ ...model.settings, ...access.settings });
const visit = await driveConsole(fw);
afterAll(() => Promise.all([fw.stop(), model.stop(), access.stop()]));

const saveBrief = async (brief) => (await fw.save('project/shop', { blocks: { brief } })).revision;
const live = () => fw.ok('GET', '/v1/projects/shop/labels/live');
const first = await saveBrief('Sell hats.');
const team = { key: await fw.newKey({ name: 'team', role: 'editor', projects: ['shop'] }) };
const cases = [
  { name: 'Says', assert: [{ type: 'prompt-contains', value: 'boots' }] },
  { name: 'Answers', messages: [{ role: 'user', content: 'Hi' }], assert: [{ type: 'contains', value: 'mock' }] },
];
await fw.ok('PUT', '/v1/evals/shop', { project: 'shop', model: 'openai:gpt-4o', cases });

function refusalsOf(page) {
  const refused = [];
  page.on('response', (response) => response.status() === 403 && refused.push(response.url()));
  return refused;
}

test('a run on a slow model shows progress, then its result, and only like is compared with like', async () => {
  await saveBrief('Sell boots.');
  model.always(slowly());
  const page = await visit('/evals/shop', team);
  await press(page, 'Run on the candidate');
  await page.getByText('1 of 2 cases done').first().waitFor();
  await page.getByText('2 of 2 cases done').first().waitFor();
  await field(page, 'Static only').first().check();
  await press(page, 'Run on the baseline');
  await page.getByText('Only one of these two runs called a model').waitFor();
  expect(await page.getByText('Fixed').count()).toBe(0);

  await field(page, 'Static only').first().uncheck();
  await press(page, 'Run on the baseline');
  await press(page, 'Cancel the run');
  await page.getByText('Cancelled').waitFor();
  await press(page, 'Run on the baseline');
  await page.getByText('2 of 2 cases done').nth(1).waitFor();
  await page.getByText('Fixed').waitFor();
});

test('broken JSON in a suite is named by line and column', async () => {
  const page = await visit('/evals/shop', team);
  await press(page, 'Edit cases');
  await field(page, 'Suite, as JSON').fill('{\n  "cases": [\n    {"name" "x"}\n  ]\n}');
  await press(page, 'Save');
  await expectText(page.getByRole('alert'), 'line 3, column 13');
});

test('a team releases alone, and sees what will be served before a release or a rollback', async () => {
  await fw.ok('PUT', '/v1/projects/shop/labels/live', { revision: first, note: 'Pin' });
  const page = await visit('/releases', team);
  const refused = refusalsOf(page);
  const dialog = page.getByRole('dialog');
  await press(page, 'Release…');
  await field(dialog, 'Gate').selectOption('shop');
  await expectText(field(dialog, 'Impact').locator('ins'), 'Sell boots.');
  await dialog.getByText('Passed', { exact: true }).waitFor();
  await expectPresentable(page, 'team-release');
  await submitNote(page, 'Release', 'Boots');
  await expect.poll(live).toMatchObject({ revision: first + 1, gate: 'shop' });

  await page.getByText('Gate set to shop').waitFor();
  await press(page, 'Release…');
  await field(dialog, 'Percent of sessions').fill('25');
  await expectText(dialog, 'the other sessions would get it too');
  expect(await dialog.getByRole('button', { name: 'Release', exact: true }).isDisabled()).toBe(true);
  await page.reload();

  await press(page, 'Roll back…');
  await expectText(dialog, `Will serverevision ${first} to 100%`);
  await expectText(dialog, 'did not pass the suite "shop"');
  await expectText(field(dialog, 'Impact').locator('ins'), 'Sell hats.');
  await expectPresentable(page, 'rollback');
  await submitNote(page, 'Roll back', 'Hats');
  await expectText(field(page, 'Log of live'), 'Had not passed the gate');
  expect(refused).toEqual([]);
});

test('a viewer is offered no button that changes anything', async () => {
  const page = await visit('/', { key: await fw.newKey({ role: 'viewer' }) });
  const refused = refusalsOf(page);
  const texts = {
    layers: 'shop',
    'layers/edit/project/shop': 'Sell boots',
    history: 'What revision',
    evals: 'shop',
    'evals/shop': 'Results',
    'releases/shop': 'Gated by',
    presentations: 'built in',
    usage: 'Usage',
  };
  for (const [path, text] of Object.entries(texts)) {
    await page.goto(`${fw.url}/#/${path}`);
    await expectText(page.locator('main'), text);
    await expectPresentable(page, `viewer-${path.replaceAll('/', '-')}`);
    const name = /^(New|Save|Run|Restore|Release|Pin|Roll|Delete|Edit|Enable|Disable|Ablate|Coach|Try)\b/;
    expect(await page.locator('main').getByRole('button', { name }).allTextContents(), path).toEqual([]);
  }
  expect(await page.getByRole('link', { name: 'Turns' }).count()).toBe(0);
  expect(refused).toEqual([]);
});

test("a tenant's editor edits its one layer, and the console asks for nothing else", async () => {
  await fw.save('project/shop', { blocks: { brief: 'Sell boots.' }, locks: ['brief'] });
  await fw.save('tenant/acme', { project: 'shop' });
  const page = await visit('/', { key: await fw.newKey({ role: 'editor', tenant: 'acme' }) });
  const refused = refusalsOf(page);
  await field(page, 'Personality').fill('Cheerful.');
  await page.getByText('Locked above it').waitFor();
  await expectPresentable(page, 'tenant');
  await press(page, 'Save…');
  await submitNote(page, 'Save', 'Tone');
  await expectText(page.locator('.toast'), 'Saved');
  await page.getByRole('link', { name: 'History' }).click();
  await expectText(page.locator('main'), 'Cheerful.');
  expect(await page.getByRole('link', { name: 'Turns' }).count()).toBe(0);
  expect(refused).toEqual([]);
});

test('a new key picks its projects from a list, and a repeated name is warned of', async () => {
  const page = await visit('/keys');
  await press(page, 'New key');
  await field(page, 'Name').fill('team');
  await page.getByText('they will share their sessions').waitFor();
  await field(page, 'Name').fill('second');
  await field(page, 'Limit to some projects').check();
  await field(page, 'shop').check();
  await field(page, 'Expires').fill('2099-01-31');
  await expectPresentable(page, 'new-key');
  await press(page, 'Create');
  await page.getByText('Copy it now').waitFor();
  expect((await fw.ok('GET', '/v1/keys?name=second')).keys).toMatchObject([
    { projects: ['shop'], expires_at: expect.stringMatching(/^2099/) },
  ]);
});

test('a person whom an admin gives a role needs no key behind Access', async () => {
  const admin = await visit('/sign-in-rules');
  await press(admin, 'New rule');
  await field(admin, 'Email address').fill('Writer@example.com');
  await field(admin, 'Role').selectOption('editor');
  await press(admin, 'Save');
  await expectText(field(admin, 'List of rules'), 'writer@example.com');

  const page = await visit('/layers/edit/project/shop', {
    key: null,
    extraHTTPHeaders: await access.headersOf('writer@example.com'),
  });
  await field(page, 'Brief').fill('Sell gloves.');
  await press(page, 'Save…');
  await submitNote(page, 'Save', 'Gloves');
  await expect.poll(async () => (await fw.ok('GET', '/v1/revisions')).revisions[0].author).toBe('writer@example.com');
});
