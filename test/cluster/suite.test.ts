import { describeJobs } from "../jobs/suite.ts";
import { NO_RETRIES, runOnYarn } from "./support.ts";

describeJobs((folder, job, input, options) => runOnYarn(folder, job, [input], [...options, ...NO_RETRIES]));
