import type { RunApi, RunStub } from '../src/services/evals/run-object.ts';
import type { RequestId } from '../src/services/runtime/runtime.ts';
import { ServiceObject } from './service-object.ts';

export class EvalRun extends ServiceObject<RunApi> implements RunStub {
  protected async load() {
    return (await import('../src/services/evals/run-object.ts')).createRun;
  }

  start(requestId: RequestId, ...args: Parameters<RunApi['start']>) {
    return this.serve(requestId, (run) => run.start(...args));
  }
  cancel(requestId: RequestId) {
    return this.serve(requestId, (run) => run.cancel());
  }
  stop(requestId: RequestId) {
    return this.serve(requestId, (run) => run.stop());
  }
  progress(requestId: RequestId) {
    return this.serve(requestId, (run) => run.progress());
  }
  view(requestId: RequestId) {
    return this.serve(requestId, (run) => run.view());
  }
  viewRerun(requestId: RequestId) {
    return this.serve(requestId, (run) => run.viewRerun());
  }
  viewAblation(requestId: RequestId) {
    return this.serve(requestId, (run) => run.viewAblation());
  }

  override async alarm(): Promise<void> {
    await (await this.service()).alarm();
  }
}
