package dev.hubcap.registry;

/** The error codes of Confluent's API. The first three digits are the HTTP status. */
enum ApiError {
  BAD_REQUEST(400),
  UNKNOWN_PATH(404),
  METHOD_NOT_ALLOWED(405),
  INCOMPATIBLE(409),
  TOO_LARGE(413),
  NOT_JSON(415),
  UNSUPPORTED(422),
  INTERNAL(500),
  SUBJECT_NOT_FOUND(40401),
  VERSION_NOT_FOUND(40402),
  SCHEMA_NOT_FOUND(40403),
  NO_SUBJECT_LEVEL(40408),
  INVALID_SCHEMA(42201),
  INVALID_VERSION(42202),
  INVALID_LEVEL(42203),
  INVALID_SUBJECT(42208),
  STORE_FAILED(50001),
  TIMED_OUT(50002),
  NOT_THE_WRITER(50004);

  private final int code;

  ApiError(int code) {
    this.code = code;
  }

  int code() {
    return code;
  }

  int status() {
    return code < 1000 ? code : code / 100;
  }
}
