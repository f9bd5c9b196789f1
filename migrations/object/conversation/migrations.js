import journal from './meta/_journal.json';
import m0000 from './0000_initial.sql';
import m0001 from './0001_providers.sql';
import m0002 from './0002_waiting_and_events.sql';
import m0003 from './0003_approvals.sql';
import m0004 from './0004_senders.sql';
import m0005 from './0005_memory.sql';
import m0006 from './0006_approval_result.sql';
import m0007 from './0007_files.sql';
import m0008 from './0008_records.sql';

  export default {
    journal,
    migrations: {
      m0000,
m0001,
m0002,
m0003,
m0004,
m0005,
m0006,
m0007,
m0008
    }
  }
  