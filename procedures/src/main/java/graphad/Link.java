package graphad;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.cert.CertificateFactory;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** One connection to the worker: the handshake, and then frames. The twin of worker/protocol.py. */
final class Link implements AutoCloseable {
    static final String VERSION = "0.1.0";

    // From the plugin.
    static final byte CALL = 'C', SOME_ROWS = 'M', LAST_ROWS = 'L', REFUSAL = 'X';
    // From the worker.
    static final byte VERSION_IS = 'V', QUEUED = 'Q', ACCEPTED = 'A', PROGRESS = 'P', STATEMENT = 'S';
    static final byte ABANDON = 'B', ROW = 'R', PAGE = 'G', FAILED = 'F', END = 'E';

    static final int LARGEST_SENT = 64 << 20;
    private static final int LARGEST_RECEIVED = 32 << 20;
    private static final int HANDSHAKE_MILLIS = 10_000;
    private static final int TOKEN_BYTES = 32;
    private static final byte[] GREETING = "graphad1".getBytes(UTF_8);
    private static final SecureRandom RANDOM = new SecureRandom();

    record Frame(byte kind, byte[] body) {
        String text() {
            return new String(body, UTF_8);
        }
    }

    private final Settings settings;
    private final Socket socket = new Socket(Proxy.NO_PROXY);
    private DataInputStream in;
    private DataOutputStream out;

    Link(Settings settings) {
        this.settings = settings;
    }

    /** Connects, has both ends prove that they know the secret, and returns the worker's version. */
    String open() throws IOException {
        Socket stream = connect();
        in = new DataInputStream(new BufferedInputStream(stream.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(stream.getOutputStream()));
        byte[] ours = new byte[TOKEN_BYTES];
        RANDOM.nextBytes(ours);
        out.write(GREETING);
        out.write(ours);
        out.flush();
        if (!Arrays.equals(in.readNBytes(GREETING.length), GREETING)) {
            throw new Failure("What answers at " + settings + " is not a graphad worker, or it expects TLS."
                    + " Check host, port and certificate in graphad.conf.");
        }
        byte[] theirs = exactly(TOKEN_BYTES);
        out.write(proof("plugin", ours, theirs));
        out.flush();
        if (!MessageDigest.isEqual(exactly(TOKEN_BYTES), proof("worker", ours, theirs))) {
            throw new Failure("The worker at " + settings + " has another secret than the plugin."
                    + " Start it with the plugin's file: graphad serve --config graphad.conf.");
        }
        Frame version = receive();
        if (version.kind() != VERSION_IS) {
            throw new ProtocolException("no version");
        }
        stream.setSoTimeout(1000 * settings.silenceSeconds());
        return version.text();
    }

    Frame receive() throws IOException {
        byte kind = in.readByte();
        int size = in.readInt();
        if (size < 0 || size > LARGEST_RECEIVED) {
            throw new ProtocolException("a message of " + Integer.toUnsignedString(size) + " bytes");
        }
        return new Frame(kind, exactly(size));
    }

    synchronized void send(byte kind, Packer packed) throws IOException {
        ByteBuffer body = packed.buffer();
        out.writeByte(kind);
        out.writeInt(body.position());
        out.write(body.array(), 0, body.position());
        out.flush();
    }

    /** From any thread. It closes the socket beneath TLS, whose own farewell could block. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException ignored) {
            // It is of no more use either way.
        }
    }

    private Socket connect() throws IOException {
        InetSocketAddress address = new InetSocketAddress(settings.host(), settings.port());
        if (settings.certificate() == null && !address.isUnresolved() && !address.getAddress().isLoopbackAddress()) {
            throw new Failure("A worker on another host needs TLS. Name its certificate in graphad.conf.");
        }
        try {
            socket.connect(address, HANDSHAKE_MILLIS);
        } catch (IOException error) {
            throw new Failure("No graphad worker answers at " + settings + "."
                    + " Start it with: graphad serve --config NEO4J_HOME/plugins/graphad.conf");
        }
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(Math.min(HANDSHAKE_MILLIS, 1000 * settings.silenceSeconds()));
        return settings.certificate() == null ? socket : encrypted();
    }

    private Socket encrypted() throws IOException {
        SSLSocket tls = (SSLSocket) trust().getSocketFactory().createSocket(socket, settings.host(), settings.port(), true);
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        tls.setSSLParameters(parameters);
        try {
            tls.startHandshake();
        } catch (SSLException error) {
            throw new Failure("TLS with the worker at " + settings + " failed (" + error.getMessage() + ")."
                    + " Both ends need the same certificate, made out to this host.");
        }
        return tls;
    }

    /** Trusts the one certificate, and no authority besides. */
    private SSLContext trust() {
        try (InputStream pem = Files.newInputStream(settings.certificate())) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            store.setCertificateEntry("worker", CertificateFactory.getInstance("X.509").generateCertificate(pem));
            TrustManagerFactory trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trusted.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trusted.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException error) {
            throw new Failure("Neo4j cannot read the certificate that graphad.conf names. It must be a PEM file.");
        }
    }

    private byte[] proof(String role, byte[] pluginToken, byte[] workerToken) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(settings.secret().getBytes(UTF_8), "HmacSHA256"));
            mac.update(role.getBytes(UTF_8));
            mac.update(pluginToken);
            return mac.doFinal(workerToken);
        } catch (GeneralSecurityException error) {
            throw new IllegalStateException(error);
        }
    }

    private byte[] exactly(int size) throws IOException {
        byte[] bytes = in.readNBytes(size);
        if (bytes.length < size) {
            throw new EOFException();
        }
        return bytes;
    }
}
