import type { Job, Report } from "./job.js";

/** How long a job that nobody waits for may hold up the next. */
const patienceMs = 500;

/** Runs jobs in a worker, and reports only on the latest. */
export class Runner {
  #worker: Worker | undefined;
  #running: Job | undefined;
  #waiting: Job | undefined;
  #timer = 0;
  #isWanted = false;

  constructor(private readonly onReport: (report: Report, job: Job) => void) {}

  submit(job: Job): void {
    if (!this.#running) return this.#start(job);
    this.forget();
    this.#waiting = job;
    // A new worker must compile spry again, but nothing else stops a long job.
    this.#timer ||= window.setTimeout(() => {
      this.#stop();
      this.#finish();
    }, patienceMs);
  }

  /** Drops the reports of the jobs so far. */
  forget(): void {
    this.#isWanted = false;
    this.#waiting = undefined;
  }

  #start(job: Job): void {
    this.#running = job;
    this.#isWanted = true;
    this.#worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }: MessageEvent<Report>) => this.#finish(data);
    this.#worker.onerror = () => {
      this.#stop();
      this.#finish({ errors: [{ message: "the worker failed", code: "stopped" }], warnings: [] });
    };
    this.#worker.postMessage(job);
  }

  #stop(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #finish(report?: Report): void {
    const [done, next] = [this.#running, this.#waiting];
    this.#running = this.#waiting = undefined;
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (next) this.#start(next);
    else if (report && done && this.#isWanted) this.onReport(report, done);
  }
}
