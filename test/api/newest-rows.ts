/**
 * SQL that gives a value to each column that the newest format added. It runs on the fixture of the format before, once
 * migrated, whose runs are rescued, edited, held, queued and begun.
 */
export const NEWEST_ROWS: readonly string[] = [];
