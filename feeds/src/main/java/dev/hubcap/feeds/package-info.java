/** Publishes chosen tables from the journal to a topic each, for other consumers. */
@NullMarked
package dev.hubcap.feeds;

import org.jspecify.annotations.NullMarked;
