"""headroom probe halo under mpirun."""

from halo_cases import SMALL, count_ghosts, exchanges_in, ghosts_in, torus, write_case
from harness import ProgramTest, has_gpu, mpirun, named

ONE_THREAD = {"OMP_NUM_THREADS": "1"}


class Ranks(ProgramTest):
    def on_ranks(self, ranks, *arguments):
        return self.measure(*SMALL, *arguments, launcher=mpirun(ranks), env=ONE_THREAD)

    def test_any_number_of_ranks_finds_the_same_ghosts(self):
        graph = torus(8)
        parts = [cell % 7 % 3 if cell < 30 else 2 for cell in range(64)]
        files = write_case(self.folder, graph, parts)
        for ranks, device in [(2, "cpu"), (4, "cpu"), (2, "debug")] + [(2, "gpu")] * has_gpu():
            lines = self.on_ranks(ranks, *files, "--depth", 2, "--device", device)
            self.assertEqual(ghosts_in(lines), count_ghosts(graph, parts, 2))
            measured = exchanges_in(lines)
            wanted = {"mpi", "shared"} if device == "cpu" else {"pinned", "mapped", "whole-field"}
            self.assertLessEqual(wanted, set(measured))
            self.assertIn(measured["auto"]["details"]["chosen"], measured)
            self.assertIn("direct", exchanges_in(lines, "skipped"))
            self.assertEqual(len(named(lines, "halo.exchange", transport="auto", link="ranks")), 1)

    def test_a_lone_rank_is_its_own_neighbour_through_mpi(self):
        measured = exchanges_in(self.on_ranks(1, "--parts", 2, "--device", "debug"))
        self.assertEqual(measured["pinned"]["params"]["link"], "self")
        self.assertGreater(measured["pinned"]["details"]["messages"], 0)
        self.assertEqual(measured["direct"]["details"]["messages"], 0)

    def test_bad_input_is_said_once(self):
        files = write_case(self.folder, torus(3), [0] * 10)
        for arguments, cause in [
            ([*SMALL, *files], "mesh.part:10:"),
            (["probe", "halo", "--fields", 1024, "--levels", 1000000], "lower --levels"),
        ]:
            done = self.headroom(*arguments, "--device", "cpu", launcher=mpirun(3), status=2)
            self.assertEqual(done.stderr.count(cause), 1)
