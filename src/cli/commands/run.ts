import { type Command, Option } from 'commander';
import { wholeNumber } from '../arguments.ts';
import { JURISDICTIONS, LOCATIONS } from '../deploy/place.ts';
import { DEFAULT_STATE } from '../serve/state-folder.ts';

export function addRunCommands(program: Command): void {
  program
    .command('serve')
    .description('Run Foreword on this machine, at 127.0.0.1')
    .option('--port <port>', 'the port; 0 picks a free one', wholeNumber(0, 65_535), 8787)
    .option('--state <folder>', 'where data and generated keys are kept', DEFAULT_STATE)
    .option('--watch <folder>', "apply a folder's files as they are saved")
    .option('--json', 'print the address and key as JSON')
    .action(async (options) => (await import('../serve/serve.ts')).serve(options));

  program
    .command('deploy')
    .description('Provision, migrate and deploy to Cloudflare with Wrangler')
    .option('--name <name>', 'a name for the Worker and its database, to run more than one')
    .addOption(new Option('--location <region>', 'the region in which to create storage').choices(LOCATIONS))
    .addOption(new Option('--jurisdiction <name>', 'where data must stay; first deploy only').choices(JURISDICTIONS))
    .option('--dry-run', 'check the Worker and its configuration, offline')
    .option('--json', 'print the result as JSON')
    .action(async (options) => (await import('../deploy/deploy.ts')).deploy(options));
}
