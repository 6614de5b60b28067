/** PostgreSQL 14 to 18. The SQL that is installed in each node is in this package's resources. */
@NullMarked
package dev.hubcap.databases.postgres;

import org.jspecify.annotations.NullMarked;
