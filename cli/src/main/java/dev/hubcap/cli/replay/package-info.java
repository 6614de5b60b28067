/** What redo, undo and baselines need of a deployment and of the command line. */
@NullMarked
package dev.hubcap.cli.replay;

import org.jspecify.annotations.NullMarked;
