package dev.hubcap.schemas;

import java.util.Objects;

/** This build of Hubcap. */
public final class Release {
  private Release() {}

  public static String version() {
    return Objects.requireNonNullElse(
        Release.class.getPackage().getImplementationVersion(), "unpackaged");
  }
}
