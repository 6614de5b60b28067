/** What a user's own code implements. It names only JDK types. */
@NullMarked
package dev.hubcap.api;

import org.jspecify.annotations.NullMarked;
