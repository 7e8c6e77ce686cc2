"""Pictures as arrays, and as textures of the caller's own context."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import moderngl
import numpy as np
import onnx
import onnx.parser
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps
from small_networks import network_of
from test_tflite_metadata import classifier

import texelnet as tn

PHOTO = np.random.default_rng(0).integers(0, 256, (6, 10, 3), np.uint8)


def negative(shape=(1, 3, None, None), **options):
    return tn.Engine(network_of(lambda x: 1 - x, shape), **options)


def seen(source, shape=(1, 3, None, None)):
    return 255 - tn.to_picture(negative(shape).run(source)["y"])


@pytest.fixture
def gl():
    context = moderngl.create_context(standalone=True, backend="egl", require=410, libgl="libGL.so.1")
    yield context
    context.release()


@pytest.mark.parametrize("shape", [(1, 3, None, None), (None, None, None, 3), (3, 6, 10), (None,) * 4])
def test_a_picture_goes_in_and_comes_out(shape):
    assert_array_equal(seen(tn.Source(PHOTO), shape), PHOTO)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"flip": True}, PHOTO[::-1]),
        ({"mirror": True}, PHOTO[:, ::-1]),
        ({"bgr": True}, PHOTO[..., ::-1]),
        ({"rotate": 90}, np.rot90(PHOTO, -1)),
        ({"region": (2, 1, 7, 4)}, PHOTO[1:5, 2:9]),
    ],
)
def test_a_source_is_cut_and_turned(settings, expected):
    assert_array_equal(seen(tn.Source(PHOTO, **settings)), expected)


def test_a_source_is_fitted_and_normalised():
    source = tn.Source(PHOTO, fit="letterbox", background=1, mean=0.5, deviation=[1, 2, 4])
    expected = (np.pad(PHOTO / 255, [(2, 2), (0, 0), (0, 0)], constant_values=1) - 0.5) / [1, 2, 4]
    assert_allclose(1 - negative((1, 10, 10, 3)).run(source)["y"][0], expected, atol=2e-3)
    assert_allclose(source.transform(10, 10) @ [3, 5, 1], [3, 3], atol=1e-5)


def test_a_models_metadata_normalises_unless_the_caller_does():
    engine = tn.Engine(classifier().to_bytes())
    photo = np.full((8, 8, 3), (100, 150, 50), np.uint8)

    def colour(**settings):
        return next(iter(engine.run(tn.Source(photo, **settings)).values()))[0]

    assert_allclose(colour(), [0.5, 0.25, 0.125], atol=1e-5)
    assert_allclose(colour(mean=0), photo[0, 0] / 255, atol=1e-5)
    for settings in ({"mean": 127.5}, {"mean": 127.5, "deviation": 127.5}):
        with pytest.raises(tn.Error, match="0 to 1"):
            colour(**settings)


def test_shapes_give_the_size_that_a_picture_is_fitted_to():
    assert negative(shapes={"x": (1, 3, 4, 8)}).run(tn.Source(PHOTO))["y"].shape == (1, 3, 4, 8)


def test_views_grey_pillow_and_yuv_go_in():
    grey = PHOTO[..., 0]
    as_rgb = np.dstack([grey] * 3)
    palette = Image.fromarray(PHOTO).quantize(8)
    neutral = np.full((3, 5), 128, np.uint8)
    assert_array_equal(seen(tn.Source(PHOTO[::-1, ::2])), PHOTO[::-1, ::2])
    assert_array_equal(seen(tn.Source(grey)), as_rgb)
    assert_array_equal(seen(tn.Source(palette)), palette.convert("RGB"))
    assert_allclose(seen(tn.Source(tn.Yuv420(grey, neutral, neutral))).astype(int), as_rgb, atol=1)


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags.tobytes()


DEEP_GREY = PHOTO[..., 0].astype(np.uint16) * 256 + PHOTO[..., 1]
WITH_ALPHA = np.dstack([PHOTO, PHOTO[::-1, :, 0]])
FILES = {
    **{f"orientation {turn}": (Image.fromarray(PHOTO), {"exif": exif(turn)}) for turn in range(2, 10)},
    "damaged exif": (Image.fromarray(PHOTO), {"exif": b"Exif\0\0nonsense"}),
    "16-bit grey": (Image.fromarray(DEEP_GREY), {"exif": exif(8)}),
    "16-bit grey with a clear level": (Image.fromarray(DEEP_GREY), {"transparency": int(DEEP_GREY[0, 0])}),
    "alpha": (Image.fromarray(WITH_ALPHA), {}),
    "grey with alpha": (Image.fromarray(WITH_ALPHA).convert("LA"), {}),
    "palette with a clear entry": (Image.fromarray(PHOTO).quantize(4), {"transparency": 1}),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_pillow_image_reads_as_its_file_does_in_the_program(kind, tmp_path):
    image, settings = FILES[kind]
    image.save(tmp_path / "photo.png", **settings)
    text = '<ir_version: 8, opset_import: ["": 18]> m (float[1, 3, h, w] x) => (float[1, 3, h, w] y) { y = Relu(x) }'
    onnx.save(onnx.parser.parse_model(text), tmp_path / "m.onnx")
    subprocess.run(
        [sys.executable, "-m", "texelnet", "run", "m.onnx", "photo.png", "-o", "."], cwd=tmp_path, check=True
    )
    source = tn.Source(Image.open(tmp_path / "photo.png"))
    assert_array_equal(seen(source), tn.to_picture(np.load(tmp_path / "output_0.npy")))


def test_a_pillow_image_is_turned_only_once(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "photo.png", exif=exif(6))
    upright = ImageOps.exif_transpose(Image.open(tmp_path / "photo.png"))
    assert_array_equal(seen(tn.Source(upright)), np.rot90(PHOTO, -1))


def test_an_input_of_four_channels_gets_a_pillow_images_alpha():
    assert_array_equal(seen(tn.Source(Image.fromarray(WITH_ALPHA), flip=True), (1, 4, 6, 10)), WITH_ALPHA[::-1])


def test_mistakes_are_named():
    with pytest.raises(tn.Error, match=r"texelnet\.Source"):
        negative().run(PHOTO)
    with pytest.raises(tn.Error, match="uint8, not float64"):
        tn.Source(PHOTO / 255)
    with pytest.raises(tn.Error, match="which value is white"):
        tn.Source(Image.fromarray(np.float32(PHOTO[..., 0] / 255)))
    with pytest.raises(tn.Error, match="not 3x6x10"):
        tn.Source(PHOTO.transpose(2, 0, 1))
    with pytest.raises(tn.Error, match="pick one"):
        tn.to_picture(np.zeros((1, 2, 8, 8)))
    with pytest.raises(TypeError, match="Target"):
        negative().run(tn.Source(PHOTO), tn.Texture(1, 10, 6))


def test_textures_of_the_callers_context_go_in_and_out(gl):
    source, target = gl.texture((10, 6), 3, PHOTO.tobytes()), gl.texture((10, 6), 4)
    own = gl.simple_framebuffer((2, 2))
    own.use()
    with negative(context=tn.Context.current()) as engine:
        outputs = engine.run(
            tn.Source(tn.Texture(source.glo, *source.size)), tn.Target(tn.Texture(target.glo, *target.size))
        )
        assert outputs == {}
        assert gl.detect_framebuffer().glo == own.glo
    assert_array_equal(np.frombuffer(target.read(), np.uint8).reshape(6, 10, 4)[..., :3], 255 - PHOTO)
    assert gl.error == "GL_NO_ERROR"


def test_a_framebuffer_gets_the_picture_upright(gl):
    screen = gl.simple_framebuffer((10, 6))
    with negative(context=tn.Context.current()) as engine:
        assert engine.submit(tn.Source(PHOTO), {"y": tn.Target(tn.Framebuffer(screen.glo, 0, 0, 10, 6))})
    assert_array_equal(np.frombuffer(screen.read(), np.uint8).reshape(6, 10, 3)[::-1], 255 - PHOTO)


def test_an_engine_with_its_own_context_leaves_the_callers_current(gl):
    texture = gl.texture((10, 6), 3, PHOTO.tobytes())
    assert_array_equal(seen(tn.Source(PHOTO)), PHOTO)
    assert texture.read() == PHOTO.tobytes()


def test_a_poll_from_the_wrong_thread_leaves_the_frame(gl):
    with negative(context=tn.Context.current()) as engine, ThreadPoolExecutor(1) as other_thread:
        assert engine.submit(tn.Source(PHOTO))
        assert other_thread.submit(engine.wait).exception().code == "wrong_thread"
        assert_array_equal(tn.to_picture(engine.wait()["y"]), 255 - PHOTO)


def test_an_abandoned_context_fails_its_engines(gl):
    context = tn.Context.current()
    engine = negative((1, 3, 6, 10), context=context)
    context.abandon()
    with pytest.raises(tn.Error) as caught:
        engine.run(tn.Source(PHOTO))
    assert caught.value.code == "context_lost"


def test_a_path_is_no_picture():
    with pytest.raises(TypeError, match="not a file"):
        tn.Source("cat.jpg")
