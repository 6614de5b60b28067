/** Redo, undo, and the baselines that redo starts from. */
@NullMarked
package dev.hubcap.miner.replay;

import org.jspecify.annotations.NullMarked;
