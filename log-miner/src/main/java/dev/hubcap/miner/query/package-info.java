/** Runs a user's SQL over the changes that a search finds. */
@NullMarked
package dev.hubcap.miner.query;

import org.jspecify.annotations.NullMarked;
