package dev.hubcap.schemas.registry;

import org.jspecify.annotations.Nullable;

/** No registry gave an answer. The caller should try again later. */
public final class RegistryUnavailableException extends RuntimeException {
  public RegistryUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
