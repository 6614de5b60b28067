/** What redo and undo need of an engine. */
@NullMarked
package dev.hubcap.databases.replay;

import org.jspecify.annotations.NullMarked;
