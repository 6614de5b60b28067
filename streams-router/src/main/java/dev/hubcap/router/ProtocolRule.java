package dev.hubcap.router;

/**
 * The rules of the convergence protocol that are easy to take for optional. The router always runs
 * with all of them. The simulation leaves out one at a time, to show that each is needed.
 */
enum ProtocolRule {
  /** Send a check to an origin whose write crossed one of ours, even if it did not conflict. */
  CHECK_THE_ORIGIN,
  /** Correct a row that a node reports as missed. */
  ANSWER_MISSES,
  /** Not if a later message about the row is on its way. */
  ANSWER_ONCE,
  /** Where the hub misses on a row that only a spoke vouched for, the spoke had drifted. */
  TRUST_THE_HUB,
  /** Keep a row until every node's marker has passed it. */
  WAIT_TO_FORGET,
  /** And for as long as a parked transaction holds it. */
  KEEP_PARKED_ROWS,
  /** A truncation crosses writes to every row of its table. */
  TRUNCATE_IS_A_WRITE,
  /** Have a node that copied the hub check each row in the window. */
  CHECK_THE_NEWCOMER
}
