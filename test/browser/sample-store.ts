const BRIEF = `You help the customers of {{company}} with orders, repairs and returns.

Ask for the order number before you look anything up. A workshop slot is 45 minutes, and can be moved until the evening before.`;

const tool = (name, description) => ({
  type: 'function',
  function: { name, description, parameters: { type: 'object', properties: { order: { type: 'string' } } } },
});

const TOOLS = [
  tool('find_order', 'Finds an order by its number, with its lines, payments and parcels.'),
  tool('book_slot', 'Books a workshop slot.'),
];

async function addLayers(fw) {
  await fw.save('shared', {
    note: 'Set our voice',
    blocks: {
      identity: 'You are the assistant of {{company}}, a bicycle shop.',
      guardrails: '- Never promise a delivery date that an order does not show.',
    },
    variables: { company: 'Example Cycles' },
    locks: ['identity'],
  });
  await fw.save('project-type/helpdesk', {
    note: 'Share the helpdesk tone',
    blocks: { personality: '+ When something went wrong, say sorry once, then fix it.' },
  });
  await fw.save('surface/web', {
    note: 'Mention the order page',
    blocks: { surface_note: 'The customer can see their orders beside this chat.' },
  });
  await fw.save('locale/de-ch', {
    note: 'Use Swiss spelling',
    blocks: { instructions: 'Write ss, never ß. Give prices in francs.' },
  });
  await fw.save('agent/returns', {
    note: 'Park the returns agent',
    project: 'support',
    active: false,
    blocks: { instructions: 'You handle returns only.' },
  });
  const support = {
    type: 'helpdesk',
    blocks: { brief: BRIEF, guardrails: '- A refund over 200 francs needs a person. Offer to hand over.' },
  };
  await fw.save('project/support', { note: 'Describe the support desk', ...support });
  await fw.ok(
    'PATCH',
    `/v1/presentations/${(await fw.ok('GET', '/v1/presentations?shape=table')).presentations[0].id}`,
    { enabled: true, note: 'Allow tables' },
  );
  return support;
}

async function addSessions(fw, model) {
  await fw.ok('PUT', '/v1/projects/support/recording', { days: 30 });
  await fw.ok('PUT', '/v1/sessions/app-7', { project: 'support', surface: 'web' });
  const messages = [{ role: 'user', content: 'Where is order 1042?' }];
  for (const tools of [TOOLS, TOOLS, TOOLS.slice(0, 1)]) {
    await fw.ok('POST', '/v1/sessions/app-7/turns', {
      format: 'openai',
      request: { model: 'gpt-4o', messages, tools },
    });
    messages.push(
      { role: 'assistant', content: 'It left the workshop today.' },
      { role: 'user', content: 'Thank you.' },
    );
  }
  await fw.ok('PUT', '/v1/sessions/visitor-1', { project: 'support', surface: 'web', model: 'openai:gpt-4o' });
  model.script('It left the workshop this morning and should reach you on Friday.');
  const { turn } = await fw.ok('POST', '/v1/sessions/visitor-1/messages', { text: 'Where is order 1042?' });
  await fw.ok('POST', `/v1/turns/${turn}/feedback`, { score: -1, comment: 'It promised a date.' });
}

async function addRelease(fw, support) {
  const contains = (name, value) => ({
    name,
    select: { project: 'support' },
    assert: [{ type: 'prompt-contains', value }],
  });
  const cases = [
    contains('Large refunds go to a person', 'needs a person'),
    contains('Slots last 45 minutes', '45 minutes'),
    contains('Warranty is named', 'warranty'),
  ];
  await fw.ok('PUT', '/v1/evals/support', { description: 'What the support desk must always know', cases });
  const before = (await fw.ok('GET', '/v1/labels/latest')).revision;
  const brief = `${BRIEF}\n\nFrames have a warranty of five years.`;
  const { revision } = await fw.save('project/support', {
    note: 'Name the warranty',
    ...support,
    blocks: { ...support.blocks, brief },
  });
  for (const at of [before, revision]) await fw.ok('POST', '/v1/evals/support/runs', { revision: at });
  await fw.ok('PUT', '/v1/labels/live', { revision: before, note: 'Pin what customers get' });
  await fw.ok('PUT', '/v1/labels/live', {
    revision: before,
    rollout: { revision, percent: 25 },
    note: 'Try the warranty text',
  });
}

/** Fills an empty store with a small shop's layers, sessions, records, release, key and bot, so that every page has content. */
export async function fillStore(fw, model) {
  const support = await addLayers(fw);
  await addSessions(fw, model);
  await addRelease(fw, support);
  await fw.newKey({ name: 'web-app', projects: ['support'], rate_limit: 600 });
  const credentials = { token: '1:sample', webhook_secret: 'sample' };
  await fw.ok('PUT', '/v1/bots/desk', {
    platform: 'telegram',
    select: { project: 'support' },
    allow: ['42'],
    credentials,
  });
}
