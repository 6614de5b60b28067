/** Three embedded databases and a guided tour. */
@NullMarked
package dev.hubcap.cli.demo;

import org.jspecify.annotations.NullMarked;
