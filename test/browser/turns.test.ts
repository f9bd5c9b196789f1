import { afterAll, expect, test } from 'vitest';
import { startForeword } from '../support/foreword.ts';
import { gate } from '../support/hosted.ts';
import { startMockModel } from '../support/mock-model.ts';
import { driveConsole, expectPresentable, expectText, field, LOOKS, openTab, press } from './console.ts';

const model = await startMockModel();
const fw = await startForeword({ ...model.settings, FOREWORD_DEFAULT_MODEL: 'openai:gpt-4o' });
afterAll(() => Promise.all([fw.stop(), model.stop()]));
const visit = await driveConsole(fw);
const appKey = await fw.newKey({ system_messages: 'append' });

/** Like `expectPresentable`, in light and dark and on a phone, without loading the page again. */
async function expectPresentableInEveryLook(page, name) {
  const wide = page.viewportSize();
  await page.emulateMedia({ colorScheme: 'dark', reducedMotion: 'reduce' });
  await expectPresentable(page, `dark-${name}`);
  await page.emulateMedia({ colorScheme: 'light' });
  await page.setViewportSize(LOOKS.phone.viewport);
  await expectPresentable(page, `phone-${name}`);
  await page.setViewportSize(wide);
  await expectPresentable(page, `light-${name}`);
}

async function recorded(project) {
  const saved = await fw.save(`project/${project}`, {
    note: 'State the refund time',
    blocks: { brief: 'Refunds take five days.' },
  });
  await fw.ok('PUT', `/v1/projects/${project}/recording`, { days: 7 });
  return saved.revision;
}

const user = (content) => ({ role: 'user', content });

/** Has a turn through the gateway, and gives its id once it is recorded. */
async function ask(project, messages, fields = {}) {
  const headers = { 'x-foreword-project': project, 'x-foreword-session': project };
  const reply = await fw.call(
    'POST',
    '/openai/v1/chat/completions',
    { model: 'gpt-4o', messages, ...fields },
    { headers, key: appKey },
  );
  expect(reply.status, reply.text).toBe(200);
  return (await fw.ok('GET', `/v1/turns/${reply.headers.get('x-foreword-turn')}`)).id;
}

test('recording is turned on, a playground turn is scored, kept and found by an address, and stopping erases it', async () => {
  await fw.save('project/hats');
  const page = await visit('/turns/where/project=hats');
  const [main, dialog] = [page.locator('main'), page.getByRole('dialog')];
  await expectText(main, 'It is off by default, because a record keeps people’s words');
  await expectPresentableInEveryLook(page, 'turns-off');
  await press(page, 'Record…');
  await field(dialog, 'Days to keep a record').fill('3');
  await expectPresentable(page, 'turns-record');
  await press(dialog, 'Start recording');
  await expectText(main, '100% of turns, kept for 3 days');

  await ask('hats', [user('Do you sell caps?')]);
  await page.goto(`${fw.url}/#/playground`);
  await field(page, 'Project').fill('hats');
  await field(page, 'Message').fill('Is 50% off a/b <b>felt</b>?');
  await press(page, 'Send');
  await page.getByRole('link', { name: 'What the model saw' }).waitFor();
  await expectPresentableInEveryLook(page, 'turns-playground');
  await page.getByRole('link', { name: 'What the model saw' }).click();
  await press(page, 'Score…');
  await field(dialog, 'Comment').fill('Wrong discount');
  await press(dialog, 'Save');
  await expectText(main, 'Comment: Wrong discount');
  await press(page, 'Add to suite…');
  await field(dialog, 'What a good answer does').fill('Names no discount.');
  await press(dialog, 'Add');
  await expectText(page.locator('.toast'), 'Added to the suite hats');

  await main.getByRole('link', { name: 'Turns', exact: true }).click();
  const rows = field(page, 'List of turns').getByRole('link');
  await expect.poll(() => rows.count()).toBe(2);
  await field(page, 'Search').pressSequentially('50% off a/b?');
  await field(page, 'Feedback').selectOption('negative');
  await page.reload();
  await expect.poll(() => rows.allTextContents()).toEqual(['Is 50% off a/b <b>felt</b>?']);
  expect(await field(page, 'Search').inputValue()).toBe('50% off a/b?');

  await press(page, 'Stop…');
  await field(dialog, 'Also erase the records that are kept').check();
  await press(dialog, 'Stop and erase');
  await expectText(main, 'No turn matches, and recording is off');
  await page.goto(`${fw.url}/#/audit`);
  await expectText(main, 'The records were erased');
});

test('an operator reads on past an empty page, and is offered nothing that is refused', async () => {
  await recorded('boots');
  await ask('boots', [user('Are they waterproof?')]);
  const page = await visit('/inbox', { key: await fw.newKey({ role: 'operator' }) });
  const refused = [];
  page.on('response', (response) => response.status() === 403 && refused.push(response.url()));
  await page.route('**/v1/turns?*', (route) => {
    const url = route.request().url();
    if (url.includes('cursor=')) return route.continue({ url: url.replace('&cursor=older', '') });
    return route.fulfill({ json: { turns: [], next_cursor: 'older' } });
  });
  await page.getByRole('link', { name: 'Turns' }).click();
  await field(page, 'Project').fill('boots');
  await page.getByRole('link', { name: 'Are they waterproof?' }).click();
  await expectText(field(page, 'Text of the prompt'), 'Refunds take five days.');
  expect(await page.getByRole('link', { name: /^Revision/ }).count()).toBe(0);
  expect(await page.getByRole('button', { name: 'Add to suite…' }).count()).toBe(0);
  expect(refused).toEqual([]);
});

test('a long turn shows its parts, the edit behind its prompt and what is new, and becomes an edited case', async () => {
  const revision = await recorded('shop');
  const earlier = Array.from({ length: 20 }, (_, at) => [
    user(`Question ${at}`),
    { role: 'assistant', content: 'Yes.' },
  ]);
  const messages = [{ role: 'system', content: 'Be brief.' }, ...earlier.flat(), user('I am Ada. Where is order 7?')];
  const foreword = { context: { state: 'Order 7 is late' } };
  await ask('shop', messages, { foreword });
  const call = { id: 'c1', type: 'function', function: { name: 'track', arguments: '{"order":7}' } };
  const result = { role: 'tool', tool_call_id: 'c1', content: `${'Scanned. '.repeat(500)}In Basel.` };
  model.script('It is on its way.');
  const id = await ask('shop', [...messages, { role: 'assistant', tool_calls: [call] }, result], { foreword });

  const page = await visit(`/turns/${id}`);
  const [main, dialog] = [page.locator('main'), page.getByRole('dialog')];
  await expectText(page.locator('[data-kind=block]').last(), 'Order 7 is late');
  await expectText(page.locator('[data-kind=result]'), 'Result of track');
  expect(await main.textContent()).not.toMatch(/Question 0|In Basel/);
  await expectPresentableInEveryLook(page, 'turn');
  await page.getByRole('button', { name: /^Show \d+ more/ }).click();
  await page.getByRole('button', { name: /^Show all/ }).click();
  expect(await main.textContent()).toMatch(/Question 0.*In Basel/s);
  await openTab(page, 'Difference');
  await page.locator('ins', { hasText: '[Calls track]' }).waitFor();
  await expectPresentableInEveryLook(page, 'turn-difference');
  await openTab(page, 'Raw');
  await expectText(main, '"tool_call_id": "c1"');
  await openTab(page, 'As read');
  await page
    .locator('[data-layer="project/shop"]')
    .getByRole('link', { name: `Revision ${revision}` })
    .click();
  await expectText(main, 'State the refund time');
  await expectPresentable(page, 'turn-edit');
  await page.goBack();

  const theirs = (name) => ({ name, assert: [{ type: 'max-tokens', value: 9000 }] });
  await fw.ok('POST', '/v1/evals/shop/cases', theirs('Small'));
  await press(page, 'Add to suite…');
  await expectText(dialog, 'The case outlives the record');
  await field(dialog, 'Name of the case').fill('Late order');
  await field(dialog, '42. User').fill('Where is order 7?');
  await field(dialog, 'Passes if').selectOption('contains');
  await field(dialog, 'Text').fill('Basel');
  await expectPresentableInEveryLook(page, 'turn-case');
  await fw.ok('POST', '/v1/evals/shop/cases', theirs('Late order'));
  await press(dialog, 'Add');
  await expectText(dialog.getByRole('alert'), 'Someone has just changed shop');
  await press(dialog, 'Add');
  await expectText(dialog, 'Two cases are named');
  await field(dialog, 'Name of the case').fill('Names the place');
  await press(dialog, 'Add');
  await expectText(page.locator('.toast'), 'Added to the suite shop');
  const { cases } = await fw.ok('GET', '/v1/evals/shop');
  expect(cases.map(({ name }) => name)).toEqual(['Small', 'Late order', 'Names the place']);
  expect(cases[2]).toMatchObject({ ...foreword, assert: [{ type: 'contains', value: 'Basel' }] });
  expect(cases[2].messages[0]).toEqual(messages[0]);
  expect(JSON.stringify(cases)).not.toContain('Ada');
});

test('the filtered turns are rerun against unsaved edits, with a judge, and a rerun can be cancelled', async () => {
  await recorded('toys');
  model.script('It takes five days.');
  await ask('toys', [user('How long is a refund?')]);
  await ask('toys', [user('Do you sell kites?')]);
  const page = await visit('/layers/edit/project/toys');
  const dialog = page.getByRole('dialog');
  await field(page, 'Brief').fill('Refunds take two days.');
  await press(page, 'More actions');
  await press(page, 'Rerun turns…');
  await expectText(dialog, 'Of project/toys, on top of the newest revision');
  await page.goto(`${fw.url}/#/turns/where/project=toys&search=refund`);
  await press(page, 'Rerun…');
  await expectText(dialog, 'No tool runs');
  await field(dialog, 'Ask a judge model which answer it prefers').check();
  model.script(
    ({ text }) => ({ text: text.includes('two days') ? 'It takes two days.' : '', usage: { input: 90, output: 4 } }),
    JSON.stringify({ better: 'neither', reason: 'Both are plain.' }),
  );
  await press(dialog, 'Start the rerun');
  await expectText(dialog, '1 of 1 turn done');
  const [old, fresh] = await dialog.locator('.rerun-answer').allTextContents();
  expect([old, fresh]).toEqual([expect.stringContaining('five days'), expect.stringContaining('two days')]);
  await expectText(dialog, 'Input tokens 100 → 90 (-10)');
  await expectText(dialog, 'The model openai:gpt-4o prefers neither');
  await expectPresentableInEveryLook(page, 'rerun');

  const held = gate();
  model.script({ text: 'Late.', wait: held.opened });
  await press(dialog, 'Start the rerun');
  await press(dialog, 'Cancel the rerun');
  await expectText(dialog, 'Cancelled');
  held.open();
});

test('a release reruns turns for its own label, and Enter in the rerun’s fields releases nothing', async () => {
  const before = await recorded('bikes');
  await fw.ok('PUT', '/v1/projects/bikes/labels/live', { revision: before, note: 'Pin' });
  await ask('bikes', [user('How long is a refund?')]);
  const { revision } = await fw.save('project/bikes', { blocks: { brief: 'Refunds take two days.' } });
  const page = await visit('/releases/bikes');
  const dialog = page.getByRole('dialog');
  await press(page, 'Release…');
  await field(dialog, 'Note').fill('Faster refunds');
  await dialog.getByText('Rerun recorded turns').click();
  const sent = page.waitForRequest('**/v1/reruns');
  await field(dialog, 'Number of turns').press('Enter');
  expect((await sent).postDataJSON()).toMatchObject({
    revision,
    label: 'live',
    own_label: true,
    turns: { project: 'bikes' },
  });
  await expectText(dialog, '1 of 1 turn done, 0 could not run');
  await expectPresentableInEveryLook(page, 'release-rerun');
  expect((await fw.ok('GET', '/v1/projects/bikes/labels/live')).revision).toBe(before);
});
