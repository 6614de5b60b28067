/** The real broker, Connect worker and PostgreSQL server, started and stopped by this process. */
@NullMarked
package dev.hubcap.cli.embedded;

import org.jspecify.annotations.NullMarked;
