/** Shows the changes that a search finds: one by one, or summed up. */
@NullMarked
package dev.hubcap.miner.report;

import org.jspecify.annotations.NullMarked;
