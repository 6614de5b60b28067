/** Which changes a search is for. */
@NullMarked
package dev.hubcap.miner.filter;

import org.jspecify.annotations.NullMarked;
