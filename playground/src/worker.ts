import { load } from "spry";

import { failure, run, type Job, type Report } from "./job.js";

const loading = load();

onmessage = async ({ data }: MessageEvent<Job>) => {
  const report = await loading.then(
    (spry) => run(spry, data),
    (error: unknown): Report => ({ errors: failure(error), warnings: [] }),
  );
  postMessage(report);
};
