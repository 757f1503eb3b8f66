"""GStreamer's RTSP server on loopback: rtsp_server.py PORT USER:PASSWORD [CERTIFICATE KEY]."""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtsp", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import Gio, GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

# Red 200, green 120, blue 40
SOURCE = (
    "videotestsrc is-live=true pattern=solid-color foreground-color=0xffc87828"
    " ! video/x-raw,format=RGB,width=160,height=120,framerate=25/1"
    " ! videoconvert ! video/x-raw,format=I420,colorimetry={}"
)
STREAMS = {
    "/h264": SOURCE.format("bt709")
    + " ! x264enc tune=zerolatency threads=1 key-int-max=25 ! rtph264pay",
    "/h265-joined-late": SOURCE.format("bt709")
    + " ! x265enc tune=zerolatency speed-preset=ultrafast key-int-max=25 log-level=none"
    + " ! h265parse ! video/x-h265,stream-format=hvc1 ! rtph265pay",
    "/jpeg": SOURCE.format("1:4:0:0")
    + " ! jpegenc ! rtpjpegpay",  # BT.601 at full range
}


def drop_first_frame(_factory: object, media: GstRtspServer.RTSPMedia) -> None:
    verdicts = iter([Gst.PadProbeReturn.DROP])
    pad = media.get_element().get_by_name("pay0").get_static_pad("sink")
    pad.add_probe(
        Gst.PadProbeType.BUFFER, lambda *_: next(verdicts, Gst.PadProbeReturn.REMOVE)
    )


Gst.init(None)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[1])

token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "viewer")
auth = GstRtspServer.RTSPAuth()
auth.set_supported_methods(GstRtsp.RTSPAuthMethod.DIGEST)
auth.add_digest(*sys.argv[2].split(":", 1), token)
if sys.argv[3:]:
    auth.set_tls_certificate(
        Gio.TlsCertificate.new_from_files(sys.argv[3], sys.argv[4])
    )
server.set_auth(auth)

permissions = GstRtspServer.RTSPPermissions()
for permission in ("media.factory.access", "media.factory.construct"):
    permissions.add_permission_for_role("viewer", permission, True)
for path, pipeline in STREAMS.items():
    factory = GstRtspServer.RTSPMediaFactory(launch=f"( {pipeline} name=pay0 )")
    factory.set_protocols(GstRtsp.RTSPLowerTrans.TCP)
    factory.set_permissions(permissions)
    if path.endswith("late"):
        factory.connect("media-configure", drop_first_frame)
    server.get_mount_points().add_factory(path, factory)

if server.attach(None) == 0:
    sys.exit("the port is taken")
print("serving", flush=True)
GLib.MainLoop().run()
