import { once } from 'node:events';
import { createServer } from 'node:http';
import { SignJWT } from 'jose';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { callTool, gate, MODELS, setUpHosted, TABLE } from '../support/hosted.ts';
import { startScriptedMcp } from '../support/scripted-mcp.ts';
import { driveConsole, expectPresentable, expectText, field, LOOKS, openTab, press, slowly } from './console.ts';

const hosted = setUpHosted({ FOREWORD_DEFAULT_MODEL: MODELS[0] });
const visit = await driveConsole({
  get url() {
    return hosted.foreword.url;
  },
});
const mcp = await startScriptedMcp();

/** A shop on another origin, with a strict policy. */
const site = createServer(({ url }, response) => {
  const foreword = hosted.foreword.url;
  const [, bot = 'plain', dir = 'ltr'] = url.split('/');
  const policy = `default-src 'none'; script-src ${foreword}; connect-src ${foreword} ${foreword.replace('http', 'ws')}; img-src blob:; require-trusted-types-for 'script'`;
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': policy });
  response.end(`<!doctype html><html lang="en" dir="${dir}"><meta name="viewport" content="width=device-width"><title>Shop</title>
    <main><h1>Shop</h1></main><script src="${foreword}/widget.js" data-bot="${bot}" data-title="Bike shop" data-color="#136c42" async></script>`);
}).listen(0, '127.0.0.1');
await once(site, 'listening');
const origin = `http://127.0.0.1:${site.address().port}`;
afterAll(() => Promise.all([site.close(), mcp.stop()]));

beforeAll(async () => {
  const fw = hosted.foreword;
  await fw.save('project/shop');
  mcp.tools = [{ name: 'refund', description: 'Refunds', inputSchema: { type: 'object' } }];
  mcp.answer = () => ({ text: 'Refunded.' });
  await fw.ok('PUT', '/v1/projects/shop/mcp/orders', {
    url: mcp.url,
    allow: ['refund'],
    preload: true,
    approve: { refund: 'user' },
  });
  const { id } = (await fw.ok('GET', '/v1/presentations')).presentations.find(({ shape }) => shape === 'table');
  await fw.ok('PATCH', `/v1/presentations/${id}`, { enabled: true, note: 'test' });
  for (const [name, select] of Object.entries({ plain: {}, rich: { project: 'shop', cards: true } }))
    await fw.ok('PUT', `/v1/bots/${name}`, { platform: 'web', origins: [origin], select });
});

async function shop(path, options = {}) {
  const page = await visit('/', { key: null, ...options });
  await page.goto(origin + path);
  await page.getByRole('button', { name: 'Open the chat' }).press('Enter');
  return page;
}

const say = async (page, text) => {
  await page.keyboard.insertText(text);
  await page.keyboard.press('Enter');
};
const panel = (page) => page.getByRole('dialog');

test('by keyboard: an answer streams as safe Markdown, resumes after a reload, shows in a second tab, and stops', async () => {
  const page = await shop('/plain');
  const { opened, open } = gate();
  const rest =
    '**fly**. <img src=x> [a](javascript:alert(1)) ![b](https://a.example/b.png)\n\n- one\n- two\n\n| a | b |\n| - | - |\n| 1 | 2 |';
  hosted.model.script(
    { chunks: ['Kites ', rest], pause: opened },
    { chunks: ['Onward ', 'more'], pause: gate().opened },
  );
  await say(page, 'Tell me of <b>kites</b>');
  await expectText(panel(page), 'Kites');
  await page.reload();
  await expect.poll(() => panel(page).textContent()).toMatch(/<b>kites<\/b>.*Kites/);
  const tab = await page.context().newPage();
  await tab.goto(`${origin}/plain`);
  await press(tab, 'Open the chat');
  open();
  await expectText(tab.getByRole('log'), 'Kites fly. <img src=x> a b');
  await expectText(page.getByRole('log'), 'Kites fly.');
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.getByRole('link').evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    'https://a.example/b.png',
  ]);
  await expectPresentable(page, 'widget');

  await say(tab, 'Go on');
  await expectText(panel(tab), 'Onward');
  await press(tab, 'Stop');
  await expectText(tab.getByRole('log'), 'Onward');
  await expect.poll(() => hosted.model.last().cancelled).toBe(true);
  expect((await panel(tab).textContent()).match(/Onward/g)).toHaveLength(1);
  await tab.keyboard.press('Escape');
  expect(await tab.locator('button:focus').getAttribute('aria-label')).toBe('Open the chat');
});

test('on a phone, right to left: a photo, a card, an approval and an operator', async () => {
  const page = await shop('/rich/rtl', LOOKS.phone);
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 200, height: 100 } });
  hosted.model.script(
    slowly(callTool('emit_table_card', TABLE)),
    callTool('orders__refund', { order: '7' }),
    'تم رد المبلغ.',
  );
  await page.locator('input[type=file]').setInputFiles({ name: 'parcel.png', mimeType: 'image/png', buffer });
  await say(page, 'الطرد مكسور');
  await page.getByRole('cell', { name: 'Basic' }).waitFor();
  expect(hosted.model.last().text).toContain(buffer.toString('base64'));
  await page.getByRole('img', { name: 'parcel.png' }).waitFor();
  await expectPresentable(page, 'widget-phone');
  await press(page, 'Approve');
  await expectText(page.getByRole('log'), 'تم رد المبلغ.');

  const [{ id }] = (await hosted.foreword.ok('GET', '/v1/sessions?owner=bot:rich')).sessions;
  await hosted.session(id, { owner: 'bot:rich' }).call('POST', '/replies', { text: 'A new one is on its way.' });
  await expectText(page.getByRole('log'), 'A new one is on its way.');

  const desk = await visit('/sessions');
  await desk.getByRole('link', { name: id }).click();
  await openTab(desk, 'Transcript');
  await desk.getByRole('img', { name: 'parcel.png' }).waitFor();
  await expectPresentable(desk, 'session-photo');
});

test('with cards on, the answer streams too, and a user who signs out takes their chat along', async () => {
  const secret = 'a-secret-of-at-least-32-characters';
  const bot = { platform: 'web', origins: [origin], select: { cards: true }, credentials: { user_secret: secret } };
  await hosted.foreword.ok('PUT', '/v1/bots/members', bot);
  const jwt = await new SignJWT({ sub: 'member' })
    .setProtectedHeader({ alg: 'HS256' })
    .setExpirationTime('1h')
    .sign(Buffer.from(secret));
  const page = await shop('/members');
  const script = page.locator('script');
  await script.evaluate((tag, token) => tag.setAttribute('data-user-token', token), jwt);
  const { opened, open } = gate();
  hosted.model.script({ chunks: ['Your ', 'orders.'], pause: opened });
  await say(page, 'Private');
  await expectText(panel(page), 'Your');
  open();
  await expectText(page.getByRole('log'), 'Your orders.');
  await script.evaluate((tag) => tag.removeAttribute('data-user-token'));
  await say(page, 'Public');
  await expectText(page.getByRole('log'), 'Hello from the mock.');
  expect(await panel(page).textContent()).not.toContain('Private');
});

test('a message that could not be sent comes back into the field', async () => {
  const page = await shop('/plain');
  await page.route('**/messages', (route) => route.abort());
  await say(page, 'Do not lose me');
  await expectText(page.getByRole('alert'), 'Please try again');
  expect(await page.getByRole('textbox').inputValue()).toBe('Do not lose me');
});

test('a recorded answer has thumbs, which keep the focus and their score, and say when it was not sent', async () => {
  const fw = hosted.foreword;
  await fw.save('project/rated');
  await fw.ok('PUT', '/v1/projects/rated/recording', { days: 1 });
  await fw.ok('PUT', '/v1/bots/rated', { platform: 'web', origins: [origin], select: { project: 'rated' } });
  const page = await shop('/rated');
  const thumb = (name, pressed?) => page.getByRole('button', { name, pressed });
  await say(page, 'Hello');
  await page.route('**/feedback', (route) => route.abort(), { times: 1 });
  await thumb('Good answer').click();
  await expectText(page.getByRole('alert'), 'could not be sent');
  expect(await thumb('Good answer').getAttribute('aria-pressed')).toBe('false');

  await thumb('Bad answer').press('Enter');
  await thumb('Bad answer', true).waitFor();
  const [turn] = (await fw.ok('GET', '/v1/turns?project=rated&feedback=negative')).turns;
  await fw.ok('POST', `/v1/sessions/${turn.session}/replies?owner=${turn.owner}`, { text: 'Sorry.' });
  await expectText(page.getByRole('log'), 'Sorry.');
  expect(await page.locator('.thumbs button:focus').count()).toBe(1);
  await page.reload();
  await thumb('Bad answer', true).waitFor();
  expect(await page.locator('.thumbs').count()).toBe(1);
  await expectPresentable(page, 'widget-thumbs');
});

test('the console makes a web bot, shows its line and leads to a page on which it answers', async () => {
  const page = await visit('/bots');
  await press(page, 'New bot');
  await field(page, 'Name').fill('made');
  await field(page, 'Platform').selectOption('web');
  await field(page, 'Origins').fill('https://shop.example');
  await expectPresentable(page, 'widget-dialog');
  await press(page, 'Save');
  await page.getByText('widget.js" data-bot="made"').waitFor();
  await expectPresentable(page, 'widget-bot');
  await page.goto(hosted.foreword.url + (await page.getByRole('link', { name: 'Try it' }).getAttribute('href')));
  await page.getByRole('textbox').focus();
  await say(page, 'Hello');
  await expectText(page.getByRole('log'), 'Hello from the mock.');
});
