import { actionsContract } from './contract/actions.js';
import { dashboardContract } from './contract/dashboard.js';
import { formatsContract } from './contract/formats.js';
import { jobsContract } from './contract/jobs.js';
import { maskingContract } from './contract/masking.js';
import { outboxContract } from './contract/outbox.js';
import { reviewsContract } from './contract/reviews.js';
import { runsContract } from './contract/runs.js';
import { searchContract } from './contract/search.js';
import { onBothDatabases } from './databases.js';

const PARTS = [
  runsContract,
  searchContract,
  reviewsContract,
  actionsContract,
  outboxContract,
  dashboardContract,
  maskingContract,
  jobsContract,
  formatsContract,
];

onBothDatabases((tests) => {
  for (const declare of PARTS) declare(tests);
});
