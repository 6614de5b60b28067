package dev.hubcap.registry;

import org.jspecify.annotations.Nullable;

/** A request that was not carried out, with a message meant for its sender. */
final class ApiException extends RuntimeException {
  private final ApiError error;

  ApiException(ApiError error, String message) {
    this(error, message, null);
  }

  ApiException(ApiError error, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.error = error;
  }

  ApiError error() {
    return error;
  }
}
