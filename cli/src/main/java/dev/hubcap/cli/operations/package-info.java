/** What the commands do, apart from parsing arguments. */
@NullMarked
package dev.hubcap.cli.operations;

import org.jspecify.annotations.NullMarked;
