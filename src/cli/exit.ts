/** The command line's exit statuses. */
export const EXIT = { passed: 0, notPassed: 1, badInput: 2, couldNotJudge: 3, interrupted: 130 } as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];
