/** What differs by database engine: catalog, SQL text and node set-up. */
@NullMarked
package dev.hubcap.databases;

import org.jspecify.annotations.NullMarked;
