import { describeJobs } from "../jobs/suite.ts";
import { runJob } from "../support/command.ts";

describeJobs((folder, job, input, options) => runJob(folder, job, [input], options));
