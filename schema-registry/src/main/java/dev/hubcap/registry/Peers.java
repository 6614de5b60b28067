package dev.hubcap.registry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.hubcap.schemas.registry.HttpClients;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Sends signed requests to other instances. */
final class Peers {
  static final String RECEIVER = "Hubcap-Receiver";
  static final String SIGNATURE = "Hubcap-Signature";
  static final String REVISION = "Hubcap-Revision";
  private static final int RECONSIDER_MS = 100;

  private final Credential credential;
  private final @Nullable Path caFile;

  /** An answer, and how far its sender's catalog was by then. */
  record Reply(Answer answer, long revision) {}

  Peers(Credential credential, @Nullable Path caFile) {
    this.credential = credential;
    this.caFile = caFile;
  }

  /**
   * Waits for the reply for as long as it is wanted.
   *
   * @throws ConnectException if the request cannot have arrived
   */
  Reply send(Instance peer, String method, String target, byte[] body, BooleanSupplier wanted)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(peer.url() + target))
            .method(method, BodyPublishers.ofByteArray(body))
            .header("Content-Type", Answer.MEDIA_TYPE)
            .header(RECEIVER, peer.incarnation())
            .header(SIGNATURE, credential.signature(peer.incarnation(), method, target, body))
            .build();
    Future<HttpResponse<byte[]>> response =
        HttpClients.trusting(caFile).sendAsync(request, BodyHandlers.ofByteArray());
    try {
      while (true) {
        try {
          return interpret(response.get(RECONSIDER_MS, MILLISECONDS));
        } catch (TimeoutException e) {
          if (!wanted.getAsBoolean()) {
            throw new IOException("it does not answer", e);
          }
        }
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof ConnectException
          ? new ConnectException("cannot connect")
          : new IOException(String.valueOf(e.getCause()), e);
    } finally {
      response.cancel(true);
    }
  }

  private static Reply interpret(HttpResponse<byte[]> response) throws IOException {
    try {
      return new Reply(
          new Answer(response.statusCode(), Json.MAPPER.readTree(response.body())),
          Long.parseLong(response.headers().firstValue(REVISION).orElse("")));
    } catch (JsonProcessingException | NumberFormatException e) {
      throw new IOException("its address does not answer as a Hubcap registry", e);
    }
  }
}
