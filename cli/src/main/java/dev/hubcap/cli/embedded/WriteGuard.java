package dev.hubcap.cli.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.security.MessageDigest;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.connect.rest.ConnectRestExtension;
import org.apache.kafka.connect.rest.ConnectRestExtensionContext;
import org.jspecify.annotations.Nullable;

/**
 * Lets anyone read the worker's REST API, and only the token's holder write. Whoever can submit a
 * connector can have the worker resolve a reference to a password and send it anywhere.
 */
public final class WriteGuard implements ConnectRestExtension {
  static final String TOKEN_SETTING = "hubcap.rest.token";

  private @Nullable String token;

  @Override
  public void configure(Map<String, ?> settings) {
    token = (String) settings.get(TOKEN_SETTING);
  }

  @Override
  public void register(ConnectRestExtensionContext context) {
    context.configurable().register(new Filter(requireNonNull(token, TOKEN_SETTING)));
  }

  @Override
  public String version() {
    return "1";
  }

  @Override
  public void close() {}

  private static final class Filter implements ContainerRequestFilter {
    // Workers sign these calls with their session key, and Connect checks the signature itself.
    private static final Pattern BETWEEN_WORKERS =
        Pattern.compile("POST /?connectors/[^/]+/tasks|PUT /?connectors/[^/]+/fence");
    private static final String REFUSAL =
        "{\"error_code\":401,\"message\":\"Changes need this worker's token. Use the hubcap"
            + " command, as the user who started it.\"}";

    private final byte[] authorization;

    Filter(String token) {
      authorization = ("Bearer " + token).getBytes(UTF_8);
    }

    @Override
    public void filter(ContainerRequestContext request) {
      if (!isAllowed(request)) {
        request.abortWith(
            Response.status(Response.Status.UNAUTHORIZED)
                .header(HttpHeaders.WWW_AUTHENTICATE, "Bearer")
                .type(MediaType.APPLICATION_JSON_TYPE)
                .entity(REFUSAL)
                .build());
      }
    }

    private boolean isAllowed(ContainerRequestContext request) {
      String call = request.getMethod() + " " + request.getUriInfo().getPath(false);
      String offered = request.getHeaderString(HttpHeaders.AUTHORIZATION);
      return request.getMethod().equals("GET")
          || BETWEEN_WORKERS.matcher(call).matches()
          || (offered != null && MessageDigest.isEqual(authorization, offered.getBytes(UTF_8)));
    }
  }
}
