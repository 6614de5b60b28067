/** The rules that settle a conflict. Any of them converges, since the router applies it once. */
@NullMarked
package dev.hubcap.router.conflict;

import org.jspecify.annotations.NullMarked;
