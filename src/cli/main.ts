import { Command, CommanderError } from 'commander';
import { addAuditCommand } from './commands/audit.ts';
import { addBackupCommands } from './commands/backup.ts';
import { addContextWebhookCommands } from './commands/context-webhook.ts';
import { addEvalCommand } from './commands/eval.ts';
import { addEventWebhookCommands } from './commands/event-webhook.ts';
import { addHistoryCommands } from './commands/history.ts';
import { addImpactCommand } from './commands/impact.ts';
import { addInboxCommands } from './commands/inbox.ts';
import { addInitCommand } from './commands/init.ts';
import { addKeyCommands } from './commands/keys.ts';
import { addLabelCommands } from './commands/label.ts';
import { addLayerCommands } from './commands/layers.ts';
import { addMcpCommands } from './commands/mcp.ts';
import { addMemoryCommands } from './commands/memories.ts';
import { addMirrorCommands } from './commands/mirror.ts';
import { addModelCommands } from './commands/models.ts';
import { addPeopleCommands } from './commands/people.ts';
import { addPreviewCommand } from './commands/preview.ts';
import { addProviderCommands } from './commands/providers.ts';
import { addRecordingCommands } from './commands/recording.ts';
import { addRerunCommand } from './commands/rerun.ts';
import { addRunCommands } from './commands/run.ts';
import { addSignInRuleCommands } from './commands/sign-in-rules.ts';
import { addTransferCommands } from './commands/transfer.ts';
import { addTurnCommands } from './commands/turns.ts';
import { codeOf, EXIT, exitCodeOf, messageOf } from './failure.ts';
import { version } from './package-root.ts';
import { warn } from './terminal.ts';

// A reader such as `head` may leave early. The command still finishes, and a server goes on serving.
for (const stream of [process.stdout, process.stderr])
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });

const program = new Command('foreword')
  .description("Decides what a model reads before the user's words.")
  .version(version)
  .exitOverride()
  .addHelpText('after', '\nCommands use FOREWORD_URL and FOREWORD_KEY, or else find the local server.');

const GROUPS = {
  'Running:': [addRunCommands, addBackupCommands],
  'Access:': [addKeyCommands, addSignInRuleCommands, addAuditCommand],
  'Models:': [addProviderCommands, addModelCommands],
  'Files:': [addInitCommand, addMirrorCommands, addTransferCommands],
  'Layers:': [addLayerCommands, addPreviewCommand, addHistoryCommands],
  'Releases:': [addEvalCommand, addImpactCommand, addLabelCommands],
  'Recorded turns:': [addRecordingCommands, addTurnCommands, addRerunCommand],
  'Integrations:': [addMcpCommands, addContextWebhookCommands, addEventWebhookCommands],
  'People:': [addInboxCommands, addPeopleCommands, addMemoryCommands],
};
for (const [heading, adders] of Object.entries(GROUPS)) for (const add of adders) add(program.commandsGroup(heading));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && EXIT.invalid;
  else {
    warn(`error: ${messageOf(error)}`);
    process.exitCode = exitCodeOf(error);
  }
}
