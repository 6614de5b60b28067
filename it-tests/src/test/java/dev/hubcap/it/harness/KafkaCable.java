package dev.hubcap.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A way to a lone broker that can be cut. It puts its own port in the broker's answers, so that
 * clients keep to it. While it is cut, traffic waits, and arrives late.
 */
public final class KafkaCable implements AutoCloseable {
  private final String host;
  private final int port;
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private volatile CountDownLatch mended = new CountDownLatch(0);

  public KafkaCable(String broker) throws IOException {
    host = broker.substring(0, broker.lastIndexOf(':'));
    port = Integer.parseInt(broker.substring(host.length() + 1));
    listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    threads.execute(this::accept);
  }

  public String bootstrapServers() {
    return host + ":" + listener.getLocalPort();
  }

  public void cut() {
    mended = new CountDownLatch(1);
  }

  public void mend() {
    mended.countDown();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket broker = new Socket(InetAddress.getLoopbackAddress(), port);
        sockets.addAll(List.of(client, broker));
        threads.execute(() -> carry(client, broker));
        threads.execute(() -> carry(broker, client));
      }
    } catch (IOException e) {
      // Closed.
    }
  }

  private void carry(Socket from, Socket to) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(from.getInputStream());
      while (true) {
        byte[] frame = in.readNBytes(in.readInt());
        mended.await();
        redirect(frame);
        to.getOutputStream()
            .write(ByteBuffer.allocate(4 + frame.length).putInt(frame.length).put(frame).array());
      }
    } catch (IOException | InterruptedException e) {
      // One end has hung up, and now the other knows.
    }
  }

  /** Kafka's protocol names a broker by its host, followed by its port in four bytes. */
  private void redirect(byte[] frame) {
    byte[] name = host.getBytes(UTF_8);
    byte[] address = ByteBuffer.allocate(name.length + 4).put(name).putInt(port).array();
    for (int at = 0; at + address.length <= frame.length; at++) {
      if (Arrays.equals(frame, at, at + address.length, address, 0, address.length)) {
        ByteBuffer.wrap(frame).putInt(at + name.length, listener.getLocalPort());
      }
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
